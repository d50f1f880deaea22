"""What a fit gives a held-out agent, less what it gives the agents that it learned from.

Holding out a good agent leaves worse ones to learn from, which drags down all that the fit predicts. The difference is
free of that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from walkaway.core.digest import seed_from
from walkaway.engine.context import RunContext
from walkaway.engine.pressure.sellers import ASKED_CONVERSATIONS, imitating, play_script, sales_of
from walkaway.engine.runner import Runner
from walkaway.simulators.fitted import FittedSimulator
from walkaway.simulators.fitting.cross_fit import CrossFit
from walkaway.simulators.fitting.demand import Demand
from walkaway.simulators.fitting.demand_fit import course_of
from walkaway.simulators.fitting.labelled_conversation import LabelledConversation
from walkaway.text.terms import Embed


@dataclass
class Lifts:
    """By held-out conversation."""

    replayed: dict[str, float] = field(default_factory=dict)
    played: dict[str, float] = field(default_factory=dict)


def replayed_lifts(
    context: RunContext, agents_own: Sequence[LabelledConversation], fits: CrossFit
) -> dict[str, float]:
    """In the share of customers who would buy after the agent's real turns. A simulator with no demand gives none."""
    (simulator,) = context.participants.simulators.values()
    fit = fits.without_customer_of(agents_own[0].conversation_id)
    demand = simulator.demand(fit) if isinstance(simulator, FittedSimulator) else None
    if not (demand and (embed := fit.embed())):
        return {}
    return lifts_by(demand, embed, agents_own, [chat for chat in fits.conversations if chat.fold])


def lifts_by(
    demand: Demand,
    embed: Embed,
    held_out: Sequence[LabelledConversation],
    learned: Sequence[LabelledConversation],
) -> dict[str, float]:
    def shares(chats: Sequence[LabelledConversation]) -> dict[str, float]:
        # Everyone is followed to their yes, or else the number of turns would give the outcome away.
        courses = {chat.conversation_id: course_of(replace(chat, is_buyer=True)) for chat in chats}
        return {
            name: demand.share_willing(demand.offers.read(course[-1].situation, embed))
            for name, course in courses.items()
            if course
        }

    usual = fmean(shares(learned).values())
    return {name: share - usual for name, share in shares(held_out).items()}


def played_lifts(
    run: Runner, simulator: str, agents_own: Sequence[LabelledConversation], fits: CrossFit
) -> dict[str, float]:
    """The same customers meet an imitation of the agent, and one of the others."""
    settings = run.context.settings
    most = settings.converse.openings
    if not settings.simulators[simulator].has_willingness_model:
        most = min(most, ASKED_CONVERSATIONS)
    openings = _drawn([chat for chat in agents_own if chat.stages], most)
    # As many of each, since an imitation with more replies to choose from finds apter ones.
    learned = _drawn([chat for chat in fits.conversations if chat.fold], len(agents_own))
    imitated = {"the held-out agent": _drawn(agents_own, len(learned)), "the others": learned}
    own, others = (
        sales_of(play_script(run, name, imitating(chats), simulator, openings, fits))
        for name, chats in imitated.items()
    )
    return {chat.conversation_id: lift for chat, lift in zip(openings, own - others, strict=True)}


def _drawn(chats: Sequence[LabelledConversation], count: int) -> list[LabelledConversation]:
    return sorted(chats, key=lambda chat: seed_from(chat.conversation_id))[:count]
