"""From a swap's labelled probes to its answer."""

from walkaway.core.settings.root import Settings
from walkaway.criteria.closeness import Closeness, compare_closeness
from walkaway.engine.audit.analysis import Analysis
from walkaway.engine.audit.audit_result import Swap
from walkaway.engine.audit.frames import Evidence
from walkaway.stats.looks import Look


def compare_backbones(
    evidence: Evidence,
    settings: Settings,
    analysis: Analysis,
    look: Look,
    baseline_run_id: str | None,
) -> Swap:
    incumbent, candidate = settings.simulators
    incumbent_model, model = (str(simulator.model) for simulator in settings.simulators.values())
    probes = evidence.probes(settings.simulators, settings.criteria)
    obstacles = [f"{name}: {why}" for name, result in analysis.simulators.items() for why in result.obstacles]
    closeness = compare_closeness(probes[incumbent], probes[candidate], look, is_complete=not obstacles)
    return Swap(
        **vars(closeness),
        incumbent=incumbent,
        candidate=candidate,
        incumbent_model=incumbent_model,
        model=model,
        baseline_run_id=baseline_run_id,
        obstacles=obstacles,
        verdict_reason=_explain(closeness, obstacles),
        how_to_adopt=(
            f'To adopt {model}{" all the same" if closeness.verdict == "worse" else ""}, set model = "{model}" '
            f"in [simulators.{incumbent}]. That starts a new series in the nightly history. "
            "The calls made here stay cached."
        ),
    )


def _explain(closeness: Closeness, obstacles: list[str]) -> str:
    openings = {
        "worse": "Further from real customers on",
        "better": "Nearer to real customers on",
        "equivalent": "Within the margin on",
        "inconclusive": "Not settled",
        "uninformative": "These logs cannot test",
    }
    sentences = [
        f"{opening}: {', '.join(names)}."
        for status, opening in openings.items()
        if (names := [change.title for change in closeness.criteria if change.status == status])
    ]
    if obstacles and closeness.verdict != "worse":
        sentences.append(f"Too much is missing to call it better or equivalent ({'; '.join(obstacles)}).")
    elif closeness.verdict == "inconclusive":
        sentences.append("An audit of a larger sample, and a swap on its probes, would settle more.")
    return " ".join(sentences)
