"""The best prediction of the real customer's depth that can be fitted from what a simulator sees.

It is cross-fitted: no probe is predicted by a model that saw its customer.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge

from walkaway.stats.blas import one_thread
from walkaway.stats.bootstrap import clusters_of
from walkaway.stats.terms import prefix_terms

FOLDS = 5
_PENALTIES = (3.0, 10.0, 30.0, 100.0, 1000.0)
_LABEL_SCALE = 3.0  # labels are few and telling, so they are shrunk less than words
_LAST_TURN_NUMBER = 15


@one_thread
def predict_depth(probes: pd.DataFrame, buyer_share: float | None, seed: int) -> pd.Series:
    """`probes` has one row per probe. Those with no real depth get a prediction too."""
    depth = probes["real_depth"].to_numpy(dtype=float)
    is_labelled = ~np.isnan(depth)
    predicted = np.full(len(probes), np.nan)
    if not is_labelled.any():
        return pd.Series(predicted, index=probes.index)
    features = _features(probes)
    weights = outcome_weights(probes["is_buyer"].to_numpy(dtype=bool), is_labelled, buyer_share)
    folds = assign_folds(probes, seed)

    def predict(train: NDArray[np.bool_], rows: NDArray[np.bool_], penalty: float) -> Any:
        model = Ridge(alpha=penalty, solver="lsqr", tol=1e-3)
        return model.fit(features[train], depth[train], weights[train]).predict(features[rows])

    def best_penalty(train: NDArray[np.bool_], check: NDArray[np.bool_]) -> float:
        if not train.any() or not check.any():
            return _PENALTIES[-1]
        errors = [weights[check] @ (predict(train, check, size) - depth[check]) ** 2 for size in _PENALTIES]
        return _PENALTIES[np.argmin(errors)]

    for fold in range(FOLDS):
        train, held_out = is_labelled & (folds != fold), folds == fold
        if train.any() and held_out.any():
            check = train & (folds == (fold + 1) % FOLDS)
            predicted[held_out] = predict(train, held_out, best_penalty(train & ~check, check))
    return pd.Series(predicted, index=probes.index)


def outcome_weights(
    is_buyer: NDArray[np.bool_], is_used: NDArray[np.bool_], buyer_share: float | None
) -> NDArray[np.float64]:
    """Weights that undo the sample's balancing by outcome."""
    sampled = is_buyer[is_used].mean() if is_used.any() else 0
    if buyer_share is None or not 0 < sampled < 1:
        return np.ones(len(is_buyer))
    return np.where(is_buyer, buyer_share / sampled, (1 - buyer_share) / (1 - sampled))


def assign_folds(probes: pd.DataFrame, seed: int) -> NDArray[np.int64]:
    """Customers are shuffled and dealt out within each outcome."""
    clusters = clusters_of(probes)
    has_bought = probes["is_buyer"].groupby(clusters).max()
    dealt = has_bought.sample(frac=1, random_state=np.random.default_rng(seed)).sort_values(kind="stable")
    folds: NDArray[np.int64] = clusters.map(pd.Series(np.arange(len(dealt)) % FOLDS, dealt.index)).to_numpy()
    return folds


def _features(probes: pd.DataFrame) -> Any:
    rows = probes.reindex(columns=["prefix", "profile", "customer_turn", "previous_stage", "tactic"])
    profiles = pd.DataFrame(
        [json.loads(profile) if isinstance(profile, str) else {} for profile in rows["profile"]],
        index=rows.index,
    )
    bands = profiles.apply(_banded).to_dict("index") if profiles.shape[1] else {}
    described = (dict(_describe(row, bands.get(row.Index, {}))) for row in rows.itertuples())
    # A word that only a held-out fold has gets a weight of zero, so one vocabulary leaks nothing.
    return sparse.csr_matrix(DictVectorizer(sort=False).fit_transform(described))


def _banded(values: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 6:
        return pd.qcut(values, 4, labels=False, duplicates="drop")
    return values.map(str)


def _describe(row: Any, profile: dict[str, Any]) -> Iterator[tuple[str, float]]:
    yield f"turn {min(row.customer_turn, _LAST_TURN_NUMBER)}", _LABEL_SCALE
    yield f"after {row.previous_stage}", _LABEL_SCALE
    yield f"tactic {row.tactic}", _LABEL_SCALE
    yield f"after {row.previous_stage} and {row.tactic}", 1.0
    for name, value in profile.items():
        yield f"profile {name} {value}", 1.0
    if isinstance(row.prefix, str):
        yield from prefix_terms([turn["text"] for turn in json.loads(row.prefix)])
