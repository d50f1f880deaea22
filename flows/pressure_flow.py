"""The pressure tests, for each simulator."""

from collections.abc import Iterable, Sequence

from prefect import flow

from walkaway.commands.pressure.pressure_result import PressureResult
from walkaway.engine.batch_step import in_batches
from walkaway.engine.pressure.judgement import Tested, judge
from walkaway.engine.pressure.pairs import TESTS, pairs_for
from walkaway.engine.probes.expected_moves import MOMENTS_A_BATCH, expectation_step
from walkaway.engine.probes.sample_counts import require_outcomes
from walkaway.engine.probes.whole_conversations import CONVERSATIONS_A_BATCH, LABEL_OPENINGS
from walkaway.engine.run_result import about_run
from walkaway.flows.audit_flow import fitting_steps
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.tasks import converse_tasks, probe_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.tasks.step import current_context


@flow(name="pressure", task_runner=batch_runner(), persist_result=False)
def pressure_flow(conversations: int) -> PressureResult:
    context = current_context()
    logs, _ = ingest_flow("named")
    require_outcomes(logs)
    real = converse_tasks.choose_openings(conversations)
    probe_tasks.prepare_models()
    real = fan_out(LABEL_OPENINGS, in_batches(real, CONVERSATIONS_A_BATCH))
    fits, _ = fitting_steps()
    tests = pressure_steps(context.settings.simulators, real, fits)
    result = PressureResult(tests, **about_run(context))
    result_tasks.publish_result(result)
    return result


def pressure_steps(
    names: Iterable[str], real: Sequence[LabelledConversation], fits: CrossFit | None
) -> list[Tested]:
    pairs, seed, tested = pairs_for(real), current_context().settings.sample.seed, []
    moments = [moment for test in TESTS for pair in pairs[test.name] for moment in pair]
    for name in names:
        chances = iter(fan_out(expectation_step(name, fits), in_batches(moments, MOMENTS_A_BATCH)))
        for test in TESTS:
            own = [next(chances) for _ in range(2 * len(pairs[test.name]))]
            tested.append(judge(name, test, pairs[test.name], own, seed))
    return tested
