"""Fit a simulator on all its conversations, and write it to a file with its audit."""

from dataclasses import replace
from pathlib import Path

from walkaway.digest import digest
from walkaway.errors import InputError
from walkaway.fitting.fit import Fit
from walkaway.job import Job
from walkaway.models.calls import Model
from walkaway.models.endpoint import Endpoint
from walkaway.results import AuditResult, as_json
from walkaway.session import Session
from walkaway.settings.models import SimulatorSettings
from walkaway.shipping.file import AuditedModel, SimulatorFile, read_file, write_file
from walkaway.store.database import Store

# Breakdowns stay out, since they name profile values.
_AUDIT_FIELDS = (
    "verdict verdict_reason is_outcome_informed is_checked_by_perceiver buyers non_buyers probes lost_probes "
    "left_probes bias_non_buyers bias_buyers marginal_bias delta excess_delta tracking criteria silence "
    "exaggeration forecasts landing confirmation"
)


def prepare_fit(job: Job, name: str | None, out: str | Path | None) -> tuple[Job, Path]:
    """The job with that one simulator, and where its file goes."""
    settings = job.settings.model_copy(deep=True)
    fitted = {key: found for key, found in settings.simulators.items() if found.is_fitted}
    if not fitted and name is None:
        fitted = {"gated": SimulatorSettings(kind="gated", model=settings.default_backbone)}
    if name is None and len(fitted) > 1:
        raise InputError(f"Say which simulator to fit, with --simulator: one of {', '.join(fitted)}.")
    name = name or next(iter(fitted))
    if name not in fitted:
        raise InputError(
            f"--simulator: the settings have no [simulators.{name}] of a fitted kind: "
            "gated, grounded, retrieval or blind."
        )
    settings.simulators = {name: fitted[name]}
    path = Path(out or f"{name}.simulator.json").expanduser().resolve()
    if not path.parent.is_dir():
        raise InputError(f"--out: there is no folder {path.parent}.")
    if path.exists():
        try:
            read_file(path)
        except InputError as error:
            raise InputError(f"{error} It is left as it is: name another file with --out.") from None
    return replace(job, settings=settings), path


def audited_as(model: Model) -> AuditedModel:
    description = model.name if isinstance(model, Endpoint) else model.description
    return AuditedModel(description=description, identity_hash=digest(model.identity))


def pack_simulator(session: Session, store: Store, result: AuditResult, path: Path) -> None:
    ((name, settings),) = session.settings.simulators.items()
    simulator = session.cast.simulators[name]
    # Whatever privacy.mask says: a file travels further than a workspace.
    fit = Fit.of([lesson.masked() for lesson in session.lessons.values()])
    if not fit.precedents.all:
        raise InputError(
            f"{result.too_little_data or 'The perceiver labelled no turn.'} No file was written."
        )
    figures = as_json(result.simulators[name])
    models = {"backbone": simulator.model, "perceiver": session.cast.perceiver.model}
    contents = SimulatorFile(
        name=name,
        settings=settings,
        models={role: audited_as(model) for role, model in models.items() if model},
        prompts_hash=digest(simulator.prompts),
        audit={"run_id": result.run_id, **{field: figures[field] for field in _AUDIT_FIELDS.split()}},
        profile_fields=session.settings.profile.fields,
        buyer_share=fit.buyer_share,
        willingness=fit.willingness(bool(settings.hidden_intent)) if settings.kind == "gated" else None,
        precedents=fit.precedents.all,
    )
    with store.transaction():
        store.execute("delete from simulator_files where path = ?", str(path))
        store.insert(
            "simulator_files", [{"path": str(path), "conversation_id": id} for id in session.lessons]
        )
        write_file(path, contents)
