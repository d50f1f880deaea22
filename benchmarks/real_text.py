"""Whether the verdict decides on real conversations, with simulators that call no model.

python -m benchmarks.real_text SETTINGS [--workspace DIR] [--seeds 5]

It audits `retrieval` on 400 conversations, plants faults in the words of that run, and then grows an audit of `blind`
for each seed. No turn is printed.
"""

import argparse
from unittest import mock

from walkaway.commands import BY_KIND
from walkaway.commands.check.planted_words import plant_words
from walkaway.core.defaults import DEFAULT_WORKSPACE
from walkaway.core.job import Job, prepare_job
from walkaway.core.progress import Progress
from walkaway.core.settings.kinds import simulator_settings
from walkaway.core.settings.method import Sample
from walkaway.engine.audit.audit_result import AuditResult
from walkaway.engine.audit.frames import Evidence
from walkaway.engine.context import open_context
from walkaway.engine.participants import build_participants
from walkaway.perceivers.embeddings import Embeddings
from walkaway.report.publishing import open_run, without_prefect
from walkaway.stats.formatting import interval


def audit(job: Job, kind: str, sample: Sample) -> AuditResult:
    simulators = {kind: simulator_settings({"kind": kind})}
    command = BY_KIND["audit"]
    work = command.function(job.with_settings(simulators=simulators, sample=sample))
    with open_run(command, work, Progress()) as context:
        return without_prefect(command, work, context)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("settings")
    parser.add_argument("--workspace", default=DEFAULT_WORKSPACE)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    job = prepare_job(config=arguments.settings, workspace=arguments.workspace)
    # The runs share their embeddings, for time.
    with mock.patch("walkaway.engine.participants.Embeddings", return_value=Embeddings()):
        result = audit(job, "retrieval", Sample(conversations=400))
        found = result.simulators["retrieval"]
        print(f"retrieval at 400: {found.verdict_reason}")
        print(f"  tracking {interval(found.tracking)}, predictor's skill {interval(found.predictor_skill)}")
        with open_context(job, "audit", Progress(), build_participants(job.settings)) as context:
            evidence = Evidence.of_run(context, result.run_id, result.buyer_share, 0)
            for fault in plant_words(evidence, job.settings.criteria):
                print(f"{fault.name}: {fault.verdict} {fault.caught_by}", flush=True)
        for seed in range(arguments.seeds):
            result = audit(job, "blind", Sample(conversations="auto", seed=seed))
            print(
                f"blind, seed {seed}, {result.growth}: {result.simulators['blind'].verdict_reason}",
                flush=True,
            )


if __name__ == "__main__":
    main()
