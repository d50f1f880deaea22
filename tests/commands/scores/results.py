"""Result files in the benchmarks' shapes. Outcomes are one string for each task, such as "1101"."""

import json
from pathlib import Path

from tests.builders import write_table
from walkaway.commands.scores.measurements import measure_scores
from walkaway.ingestion.results.result_files import load_results

KEY = "sk-never-to-be-shown"
CHAT = [
    {"role": "user", "content": "Hello, I would like to change my flight please."},
    {"role": "assistant", "content": "It is changed."},
    {"role": "user", "content": "###STOP###"},
]


def each_run(outcomes):
    return [(task, trial, int(won)) for task, marks in enumerate(outcomes) for trial, won in enumerate(marks)]


def save(path, contents):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(contents, indent=1))
    return str(path)


def tau(outcomes, action="cancel", messages=CHAT):
    return [
        {
            "task_id": task,
            "trial": trial,
            "reward": float(won),
            "info": {"task": {"actions": [{"name": action, "kwargs": {"id": task}}]}},
            "traj": messages,
        }
        for task, trial, won in each_run(outcomes)
    ]


def tau2(outcomes, agent="agent-a", simulator="user-x", domain="airline", **user_arguments):
    secrets = {"api_key": KEY, "extra_headers": {"Authorization": KEY}}
    return {
        "info": {
            "user_info": {"llm": simulator, "llm_args": {**secrets, **user_arguments}},
            "agent_info": {"llm": agent, "llm_args": secrets},
            "environment_info": {"domain_name": domain},
        },
        "tasks": [
            {
                "id": str(task),
                "evaluation_criteria": {"actions": [{"name": "book", "arguments": {"id": task}}]},
            }
            for task in range(len(outcomes))
        ],
        "simulations": [
            {
                "id": f"run-{task}-{trial}",
                "task_id": str(task),
                "trial": trial,
                "termination_reason": "user_stop",
                "reward_info": {"reward": float(won)},
                "messages": CHAT,
            }
            for task, trial, won in each_run(outcomes)
        ],
    }


def people(path="people.csv", **outcomes_by_group):
    rows = [
        {"task": task, "trial": trial, "success": won, "group": group}
        for group, outcomes in outcomes_by_group.items()
        for task, trial, won in each_run(outcomes)
    ]
    write_table(path, rows)
    return path


def measured(*paths, **flags):
    return measure_scores(load_results(list(map(str, paths)), **flags))
