"""Hold out each past agent in turn, and see whether the simulator ranks them as real customers did."""

from dataclasses import replace

from walkaway.commands.backtest.backtest_result import BacktestResult, compare_agents, replayed
from walkaway.commands.backtest.held_out import choose_agents, held_out_turns
from walkaway.commands.backtest.lifts import Lifts, played_lifts, replayed_lifts
from walkaway.commands.backtest.payment_check import chances_given, check_payment
from walkaway.core.errors import InputError
from walkaway.engine.batch_step import in_batches
from walkaway.engine.context import RunContext
from walkaway.engine.ingest_plan import ingest_plan
from walkaway.engine.probes.expected_moves import MOMENTS_A_BATCH, Moment, expectation_step
from walkaway.engine.probes.player import Player
from walkaway.engine.probes.sample_counts import has_outcomes
from walkaway.engine.probes.whole_conversations import label_whole
from walkaway.engine.provenance import prepare_models
from walkaway.engine.run_result import about_run
from walkaway.engine.runner import Runner
from walkaway.simulators.fitted import FittedSimulator
from walkaway.simulators.fitting.cross_fit import CrossFit


def backtest_plan(run: Runner, by: str, conversations: int) -> BacktestResult:
    """The run's job comes from `prepare_backtest`."""
    context = run.context
    (name,) = context.settings.simulators
    logs, _ = run.subflow("ingest", ingest_plan, "named")
    agents = run.step(
        "group the conversations by agent", choose_agents, by, conversations, has_outcomes(logs)
    )
    run.step("prepare models", prepare_models)
    if agents.has_outcomes:
        labelled = label_whole(run, "label the real conversations", agents.conversations)
        agents = replace(agents, conversations=labelled)
    else:
        agents = agents.unlabelled()
    rows, payments = [], dict[str, tuple[float, bool]]()
    lifts = Lifts()
    for number, (turns, fits) in enumerate(held_out_turns(context, agents), 1):
        payments |= run.step("fit on the other agents", _fit_on_others, fits, agents.has_outcomes)
        step = replace(
            expectation_step(name, fits, agents.has_outcomes), title=f"replay held-out agent {number}"
        )
        moments = [Moment(turn.conversation, turn.situation) for turn in turns]
        rows += replayed(turns, run.fan_out(step, in_batches(moments, MOMENTS_A_BATCH)), fits)
        for chats in agents.of(turns) if agents.has_outcomes else ():
            lifts.replayed |= run.step("hear the held-out agent", replayed_lifts, chats, fits)
            lifts.played |= played_lifts(run, name, chats, fits)
    left_out = len(agents.conversations) - len(agents.agent_of)
    note = f"{left_out:,} conversations name no agent, or one with too few. They are only fitted on."
    return BacktestResult(
        **vars(compare_agents(agents, rows, lifts, context.settings.sample.seed)),
        **about_run(context, *[note] * bool(left_out)),
        simulator=name,
        payment=check_payment(list(payments.values())),
    )


def _fit_on_others(context: RunContext, fits: CrossFit, has_outcomes: bool) -> dict[str, tuple[float, bool]]:
    """Returns the chances of payment that the fit gives the held-out conversations, with their outcomes."""
    ((name, simulator),) = context.participants.simulators.items()
    held = [conversation for conversation in fits.conversations if not conversation.fold]
    fit = fits.without_customer_of(held[0].conversation_id)
    if not fit.replies.all:
        raise InputError("Every customer met the same agent, so none is left to fit on when it is held out.")
    if isinstance(simulator, FittedSimulator):
        simulator.prepare(fit)
    return chances_given(Player(context, name, fits), held) if has_outcomes else {}
