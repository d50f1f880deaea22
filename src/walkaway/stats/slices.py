"""Whether the bias and Δ differ by a profile field, a log attribute or the language."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from walkaway.stats.bootstrap import Estimate, Resampler, ratio
from walkaway.stats.groups import placed_pairs
from walkaway.stats.significance import ALPHA, holm
from walkaway.stats.slice_groups import FEWEST_TO_NAME, Unusable, as_text, group_values

FEWEST_CUSTOMERS = 10  # of one outcome in one group; below it, clustered errors are too small


@dataclass(frozen=True)
class Group:
    name: str
    non_buyers: int  # conversations
    buyers: int
    bias_non_buyers: Estimate | None
    bias_buyers: Estimate | None
    delta: Estimate | None
    is_small: bool  # in either outcome; that part has no interval and is in no test


@dataclass(frozen=True)
class GroupTest:
    p_value: float
    holm_p: float
    is_flagged: bool


@dataclass(frozen=True)
class Slice:
    field: str
    groups: list[Group]
    bias_test: GroupTest | None  # the bias differs by group, at the same outcome
    interaction_test: GroupTest | None  # Δ differs by group


@dataclass(frozen=True)
class Slices:
    slices: list[Slice]
    skipped: dict[str, str]  # field, and why
    finding: str


def by_slice(frame: pd.DataFrame, resampler: Resampler) -> Slices:
    conversations = _conversations(frame, resampler)
    fields, skipped = _grouped_fields(conversations)
    cells = {field: _with_sizes(conversations, groups) for field, groups in fields.items()}
    p_values = {
        (field, test): test(rows[~rows["is_small"]])
        for field, rows in cells.items()
        for test in (_bias_p, _interaction_p)
    }
    holm_p = holm(p_values)
    tests = {
        key: GroupTest(p_value, holm_p[key], holm_p[key] < ALPHA)
        for key, p_value in p_values.items()
        if p_value is not None
    }
    slices = [
        Slice(field, groups, tests.get((field, _bias_p)), tests.get((field, _interaction_p)))
        for field, groups in _measure_groups(conversations, cells, resampler).items()
    ]
    return Slices(slices, skipped, _describe(slices))


def _conversations(frame: pd.DataFrame, resampler: Resampler) -> pd.DataFrame:
    probes = placed_pairs(frame)
    rows = probes.reindex(columns=["conversation_id", "is_buyer", "slices", "language"])
    rows["value"] = probes.groupby("conversation_id")["difference"].transform("mean")
    rows = rows.drop_duplicates("conversation_id", ignore_index=True)
    return rows.assign(cluster=resampler.cluster_codes(rows))


def _grouped_fields(conversations: pd.DataFrame) -> tuple[dict[str, pd.Series], dict[str, str]]:
    records: list[dict[str, object]] = [
        json.loads(text) if isinstance(text, str) else {} for text in conversations["slices"]
    ]
    names = sorted({name for record in records for name in record})
    columns = {name: [record.get(name) for record in records] for name in names}
    columns["language of the chat" if "language" in columns else "language"] = list(conversations["language"])
    fields, skipped = {}, {}
    for name, column in columns.items():
        values = pd.Series([as_text(value) for value in column], dtype="str")
        # A name that only a customer or two have could tell who they are, and would outlast their erasure.
        holders = conversations["cluster"][[value is not None for value in column]].nunique()
        if values.nunique(dropna=False) < 2 or holders < FEWEST_TO_NAME:
            continue
        groups = group_values(name, values, conversations["cluster"])
        if isinstance(groups, Unusable):
            skipped[name] = groups.reason
        elif groups.nunique() > 1:
            fields[name] = groups
    return fields, skipped


def _with_sizes(conversations: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    rows = conversations[["is_buyer", "value", "cluster"]].assign(group=groups)
    customers = rows.groupby(["group", "is_buyer"])["cluster"].transform("nunique")
    return rows.assign(customers=customers, is_small=customers < FEWEST_CUSTOMERS)


def _measure_groups(
    conversations: pd.DataFrame, cells: dict[str, pd.DataFrame], resampler: Resampler
) -> dict[str, list[Group]]:
    if not cells:
        return {}
    value, is_buyer = conversations["value"].to_numpy(), conversations["is_buyer"].to_numpy(dtype=bool)
    members = {
        (field, name, outcome): (rows["group"].cat.codes.to_numpy() == code) & (is_buyer == outcome)
        for field, rows in cells.items()
        for code, name in enumerate(rows["group"].cat.categories)
        for outcome in (False, True)
    }
    # One pass over the resamples serves every field.
    sums = resampler.sums(
        conversations, *(part for member in members.values() for part in (member * value, member))
    )
    means = dict(zip(members, map(ratio, sums[::2], sums[1::2]), strict=True))

    def group(field: str, name: str) -> Group:
        keys = [(field, name, False), (field, name, True)]
        is_small = [bool(cells[field]["is_small"].to_numpy()[members[key]].all()) for key in keys]
        return Group(
            name=name,
            non_buyers=int(members[keys[0]].sum()),
            buyers=int(members[keys[1]].sum()),
            bias_non_buyers=Estimate.of(means[keys[0]], is_small=is_small[0]),
            bias_buyers=Estimate.of(means[keys[1]], is_small=is_small[1]),
            delta=Estimate.of(means[keys[0]] - means[keys[1]], is_small=any(is_small)),
            is_small=any(is_small),
        )

    return {
        field: [group(field, name) for name in rows["group"].cat.categories] for field, rows in cells.items()
    }


def _bias_p(rows: pd.DataFrame) -> float | None:
    """The outcome is held fixed, or a group with more buyers would differ through Δ alone."""
    outcomes = _indicators(rows["is_buyer"])
    return _clustered_f_p(rows, outcomes, _indicators(rows["group"])[:, 1:])


def _interaction_p(rows: pd.DataFrame) -> float | None:
    rows = rows[rows.groupby("group")["is_buyer"].transform("nunique") == 2]
    groups, is_buyer = _indicators(rows["group"]), rows[["is_buyer"]].to_numpy(dtype=float)
    return _clustered_f_p(rows, np.hstack([groups, is_buyer]), groups[:, 1:] * is_buyer)


def _indicators(values: pd.Series) -> NDArray[np.float64]:
    codes, names = pd.factorize(values)
    return np.asarray(np.eye(len(names))[codes])


def _clustered_f_p(
    rows: pd.DataFrame, kept: NDArray[np.float64], tested: NDArray[np.float64]
) -> float | None:
    from statsmodels.regression.linear_model import OLS

    design, terms = np.hstack([kept, tested]), tested.shape[1]
    if not terms or np.linalg.matrix_rank(design) < design.shape[1]:
        return None
    clusters = pd.factorize(rows["cluster"])[0]
    fit = OLS(rows["value"].to_numpy(), design).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    effects, covariance = fit.params[-terms:], fit.cov_params()[-terms:, -terms:]
    if np.linalg.eigvalsh(covariance)[0] < 1e-12:
        return None
    # The smallest cell limits how well the errors are known; counting all customers rejects too often.
    freedom = int(rows["customers"].min()) - 1
    return float(scipy.stats.f.sf(effects @ np.linalg.solve(covariance, effects) / terms, terms, freedom))


def _describe(slices: list[Slice]) -> str:
    if not slices:
        return "No field divides these conversations into groups."
    tests = {
        "The bias": {breakdown.field: breakdown.bias_test for breakdown in slices},
        "Δ": {breakdown.field: breakdown.interaction_test for breakdown in slices},
    }
    if not any(test for by_field in tests.values() for test in by_field.values()):
        return "The groups are too small or too uniform to test."
    sentences = [
        f"{figure} differs by {', '.join(fields)}."
        for figure, by_field in tests.items()
        if (fields := [field for field, test in by_field.items() if test and test.is_flagged])
    ]
    return " ".join(sentences) or "Neither the bias nor Δ is shown to differ by any field."
