"""Hold out each past agent in turn, and see whether the simulator ranks them as real customers did."""

from dataclasses import replace

from prefect import flow

from walkaway.commands.backtest.backtest_result import BacktestResult, compare_agents, replayed
from walkaway.commands.backtest.held_out import held_out_turns
from walkaway.commands.backtest.payment_check import check_payment
from walkaway.engine.batch_step import in_batches
from walkaway.engine.probes.expected_moves import MOMENTS_A_BATCH, Moment, expectation_step
from walkaway.engine.probes.sample_counts import has_outcomes
from walkaway.engine.probes.whole_conversations import CONVERSATIONS_A_BATCH, LABEL_OPENINGS
from walkaway.engine.run_result import about_run
from walkaway.flows.ingest_flow import ingest_flow
from walkaway.tasks import backtest_tasks, probe_tasks, result_tasks
from walkaway.tasks.fan_out import batch_runner, fan_out
from walkaway.tasks.step import current_context


@flow(name="backtest", task_runner=batch_runner(), persist_result=False)
def backtest_flow(by: str, conversations: int) -> BacktestResult:
    """The run's job comes from `prepare_backtest`."""
    context = current_context()
    (name,) = context.settings.simulators
    logs, _ = ingest_flow("named")
    agents = backtest_tasks.choose_agents(by, conversations, has_outcomes(logs))
    probe_tasks.prepare_models()
    if agents.has_outcomes:
        labelled = fan_out(LABEL_OPENINGS, in_batches(agents.conversations, CONVERSATIONS_A_BATCH))
        agents = replace(agents, conversations=labelled)
    else:
        agents = agents.unlabelled()
    rows, payments = [], dict[str, tuple[float, bool]]()
    for number, (turns, fits) in enumerate(held_out_turns(context, agents), 1):
        payments |= backtest_tasks.fit_on_others(fits, agents.has_outcomes)
        step = replace(
            expectation_step(name, fits, agents.has_outcomes), title=f"replay held-out agent {number}"
        )
        moments = [Moment(turn.conversation, turn.situation) for turn in turns]
        rows += replayed(turns, fan_out(step, in_batches(moments, MOMENTS_A_BATCH)), fits)
    left_out = len(agents.conversations) - len(agents.agent_of)
    notes = [
        f"{left_out:,} conversations name no agent, or one with too few. They are only fitted on."
    ] * bool(left_out)
    result = BacktestResult(
        **vars(compare_agents(agents, rows, context.settings.sample.seed)),
        **about_run(context, *notes),
        simulator=name,
        payment=check_payment(list(payments.values())),
    )
    result_tasks.publish_result(result)
    return result
