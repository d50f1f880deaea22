"""What a simulator can be trusted for, and what to do next."""

from walkaway.stats.verdict import HARDLY_VARY
from walkaway.workflows.audit.audit_result import AuditResult
from walkaway.workflows.audit.main_reason import main_reason
from walkaway.workflows.audit.simulator_result import SimulatorResult
from walkaway.workflows.audit.verdict_wording import title_of

SHARES = "how often customers say yes or no"
_WORDING = "how customers write"
_USES = {
    SHARES: ("marginal_bias", "_share"),
    "when customers give up": ("exit_rate", "walk_away_rate"),
    "how customers react to the agent": ("tracking", "listening", "delta", "relevance"),
    _WORDING: ("variety", "language", "voice", "detection"),
}


def use_of(criterion: str) -> str:
    return next((use for use, endings in _USES.items() if criterion.endswith(endings)), title_of(criterion))


def uses_by_status(simulator: SimulatorResult) -> dict[str, list[str]]:
    """A use fails with any of its criteria, and passes only with all of those that the logs can test."""
    statuses: dict[str, set[str]] = {}
    for criterion in (*simulator.criteria, *getattr(simulator.confirmation, "criteria", ())):
        statuses.setdefault(use_of(criterion.name), set()).add(criterion.status)
    uses: dict[str, list[str]] = {"fail": [], "pass": [], "inconclusive": [], "uninformative": []}
    for use, found in statuses.items():
        status = next(one for one in ("fail", "inconclusive", "pass", "uninformative") if one in found)
        uses["inconclusive" if status == "pass" and simulator.obstacles else status].append(
            f"{use} (in part untested)" if status == "pass" and "uninformative" in found else use
        )
    return uses


def next_step(result: AuditResult, name: str) -> str:
    simulator = result.simulators[name]
    if simulator.verdict is None:
        return "Audit it without hidden_intent, to get a verdict."
    if simulator.verdict == "pass":
        return "Use it. To be told if that changes, audit it every night with: walkaway serve"
    if passing := [other for other, one in result.simulators.items() if one.verdict == "pass"]:
        return f"Use {passing[0]} in its place, which passed on the same conversations."
    if any(HARDLY_VARY in obstacle for obstacle in simulator.obstacles):
        return "Check the model that labels the replies, with: walkaway perceiver export"
    return _after_a_fail(result, name) if simulator.verdict == "fail" else _to_settle(result, simulator)


def _after_a_fail(result: AuditResult, name: str) -> str:
    settings = result.provenance["settings"]["simulators"][name]
    criterion = reason.criterion if (reason := main_reason(result.simulators[name])) else ""
    is_wording = use_of(criterion) == _WORDING or criterion == "relevance"
    if settings.get("model") and (is_wording or settings["kind"] == "gated"):
        return f"Try a stronger model behind it, with: walkaway swap --simulator {name} --model NAME"
    return "Fit a simulator to your own customers, with: walkaway simulator fit"


def _to_settle(result: AuditResult, simulator: SimulatorResult) -> str:
    if any("were lost" in obstacle for obstacle in simulator.obstacles):
        return "Ask again for the replies that were lost, with: walkaway audit --retry-lost"
    likely = simulator.conversations_range
    size = f" About {likely[0]:,} to {likely[1]:,} conversations would probably settle it." if likely else ""
    sampled, logged = result.sample, result.conversations
    if result.growth and result.growth.ran_out == "budget":
        return f"Run the audit again, or raise the caps under [budget]. Every answer so far is kept.{size}"
    if result.growth and result.growth.ran_out == "max_conversations":
        return f"Raise max_conversations under [sample], and run the audit again.{size}"
    if not result.growth and sampled.buyers + sampled.non_buyers < logged.buyers + logged.non_buyers:
        return f'Let the audit grow until it is settled: set conversations = "auto" under [sample].{size}'
    more = "Raise days under [nightly]" if result.nightly else "Add more conversations under [[logs]]"
    return f"{more}, since the audit has used all that it has.{size}"
