"""How often the intervals and tests of `walkaway scores` are right, on made-up benchmarks with known truth.

python -m benchmarks.score_calibration
"""

import numpy as np
import pandas as pd

from walkaway.stats.calibration import calibrate, difficulty_bins
from walkaway.stats.group_gaps import compare_groups
from walkaway.stats.pass_rates import mean_difference, pass_hat_k, rates
from walkaway.stats.sensitivity import measure_sensitivity

REPEATS = 400
SHAPE = 0.7  # of the beta distribution of tasks' success rates: most are easy or hard, as in tau-bench
HARSHER = 0.8  # a second simulator multiplies each rate by this
PEOPLE, TASKS_EACH = 15, 4  # in each of three groups


def one_benchmark(random: np.random.Generator, size: int, trials: int) -> dict[str, bool | None]:
    chances = random.beta(SHAPE, SHAPE, size)
    tasks = [str(task) for task in range(size)]

    def play(factor: float = 1) -> dict[str, list[bool]]:
        return dict(
            zip(tasks, (random.random((size, trials)) < factor * chances[:, None]).tolist(), strict=True)
        )

    simulated, other = play(), play()
    score = pass_hat_k(simulated)[1]
    difference = mean_difference(rates(play(HARSHER), tasks) - rates(simulated, tasks))
    runs = pd.DataFrame(
        {"task": tasks[task], "person": person, "group": person % 3, "won": random.random() < chances[task]}
        for person in range(3 * PEOPLE)
        for task in random.choice(size, TASKS_EACH, replace=False)
    )
    human = runs.groupby("task")["won"].agg(list).to_dict()
    bins = difficulty_bins(list(human), [other], [simulated, human])
    errors = rates(simulated, list(runs["task"])) - runs["won"]
    group_p = compare_groups(runs.assign(bin=runs["task"].map(bins), error=errors)).p_value
    return {
        "pass^1 covered": score.low <= 0.5 <= score.high,
        "difference covered": difference.low <= 0.5 * (HARSHER - 1) <= difference.high,
        "false spread": measure_sensitivity("", {"a": simulated, "b": other, "c": play()}).exceeds_noise,
        "false calibration error": calibrate(simulated, human, bins).chance.p_value < 0.05,
        "false group gap": None if group_p is None else group_p < 0.05,
    }


if __name__ == "__main__":
    for size, trials in ((18, 1), (50, 1), (50, 4)):
        random = np.random.default_rng(0)
        found = pd.DataFrame(one_benchmark(random, size, trials) for _ in range(REPEATS)).astype(float)
        print(
            f"{size} tasks × {trials}:",
            ", ".join(f"{name} {share:.1%}" for name, share in found.mean().items()),
        )
