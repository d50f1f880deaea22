"""Put the pressure tests' pairs to each simulator, and judge them."""

from collections.abc import Iterable, Sequence

from walkaway.engine.batch_step import in_batches
from walkaway.engine.pressure.judgement import Tested, chances_of_a_yes, judge
from walkaway.engine.pressure.pairs import TESTS, pairs_for
from walkaway.engine.probes.expected_moves import MOMENTS_A_BATCH, expectation_step
from walkaway.engine.runner import Runner
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation


def pressure_steps(
    run: Runner, names: Iterable[str], real: Sequence[LabelledConversation], fits: CrossFit | None
) -> list[Tested]:
    pairs, seed, tested = pairs_for(real), run.context.settings.sample.seed, []
    moments = [moment for test in TESTS for pair in pairs[test.name] for moment in pair]
    for name in names:
        chances = iter(run.fan_out(expectation_step(name, fits), in_batches(moments, MOMENTS_A_BATCH)))
        for test in TESTS:
            own = [next(chances) for _ in range(2 * len(pairs[test.name]))]
            chats = [before.conversation for before, _ in pairs[test.name]]
            tested.append(judge(name, test, chats, chances_of_a_yes(own), seed))
    return tested
