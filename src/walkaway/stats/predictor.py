"""The best prediction of the real customer's depth that can be fitted from what a simulator sees.

It is cross-fitted: no turn is predicted by a model that saw its customer.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from walkaway.core.blas import one_thread
from walkaway.core.turns import DEPTH
from walkaway.stats.bootstrap import clusters_of
from walkaway.stats.marginal import outcome_weights
from walkaway.text.folds import FOLDS, FoldModels, Predict, Rows, deal_folds
from walkaway.text.terms import Embed, main_directions, prefix_terms

TURN = ["conversation_id", "customer_turn"]
PREDICTIONS = ["predicted_depth", "usual_depth"]
_PENALTIES = (3.0, 10.0, 30.0, 100.0, 1000.0)
_LABEL_SCALE = 3.0  # labels are few and telling, so they are shrunk less than words
_EMBEDDING_SCALE = 2.0
_LAST_TURN_NUMBER = 15


def predict_turns(
    probes: pd.DataFrame,
    drawn: pd.DataFrame | None,
    buyer_share: float | None,
    seed: int,
    embed: Embed | None = None,
) -> pd.DataFrame:
    """A row for each real turn of either frame, with its prediction and the mean one at its turn's number.

    `drawn` holds every turn of a random draw of conversations, if the run has labelled one.
    """
    turns = probes.assign(is_drawn=False)
    if drawn is not None and len(drawn):
        # Only probes have a tactic, and a turn's prediction must not depend on whether it is a probe.
        turns = pd.concat([drawn.assign(is_drawn=True), turns]).drop(columns="tactic", errors="ignore")
    turns = turns.drop_duplicates(TURN).sort_values(TURN, ignore_index=True)
    turns["real_depth"] = turns["real_stage"].astype(object).map(DEPTH).astype(float)
    predicted = turns["predicted_depth"] = predict_depth(turns, buyer_share, seed, embed)
    weight = pd.Series(outcome_weights(turns, buyer_share) * turns["real_depth"].notna())
    number = turns["customer_turn"].clip(upper=_LAST_TURN_NUMBER)
    usual = (weight * predicted).groupby(number).transform("sum") / weight.groupby(number).transform("sum")
    return turns.assign(usual_depth=usual.fillna(predicted))


@one_thread
def predict_depth(
    turns: pd.DataFrame, buyer_share: float | None, seed: int, embed: Embed | None = None
) -> pd.Series:
    """Turns with no real depth get a prediction too."""
    from sklearn.linear_model import Ridge

    depth = turns["real_depth"].to_numpy(dtype=float)
    is_labelled = ~np.isnan(depth)
    if not is_labelled.any():
        return pd.Series(np.nan, index=turns.index)
    features, weights = _features(turns, embed), outcome_weights(turns, buyer_share)
    folds = assign_folds(turns, seed)

    def ridge(train: Rows, penalty: float) -> Any:
        return Ridge(alpha=penalty, solver="lsqr", tol=1e-3).fit(
            features[train], depth[train], weights[train]
        )

    def best_penalty(train: Rows, check: Rows) -> float:
        if not train.any() or not check.any():
            return _PENALTIES[-1]
        misses = [ridge(train, size).predict(features[check]) - depth[check] for size in _PENALTIES]
        return _PENALTIES[np.argmin([weights[check] @ miss**2 for miss in misses])]

    def fit(others: Rows, fold: int) -> Predict | None:
        train = is_labelled & others
        check = train & (folds == (fold + 1) % FOLDS)
        return ridge(train, best_penalty(train & ~check, check)).predict if train.any() else None

    return pd.Series(FoldModels(folds, fit).predict(features, folds, default=np.nan), index=turns.index)


def assign_folds(turns: pd.DataFrame, seed: int) -> NDArray[np.int64]:
    """Customers are shuffled and dealt out within each outcome."""
    clusters = clusters_of(turns)
    has_bought = turns["is_buyer"].groupby(clusters).max()
    dealt = has_bought.sample(frac=1, random_state=np.random.default_rng(seed)).sort_values(kind="stable")
    return np.asarray(clusters.map(deal_folds(dealt.index)))


def _features(turns: pd.DataFrame, embed: Embed | None) -> Any:
    from sklearn.feature_extraction import DictVectorizer

    rows = turns.reindex(columns=["prefix", "profile", "customer_turn", "previous_stage", "tactic"])
    profiles = pd.DataFrame(
        [json.loads(profile) if isinstance(profile, str) else {} for profile in rows["profile"]],
        index=rows.index,
    )
    bands = profiles.apply(_banded).to_dict("index") if profiles.shape[1] else {}
    prefixes = [
        [turn["text"] for turn in json.loads(prefix)] if isinstance(prefix, str) else []
        for prefix in rows["prefix"]
    ]
    described = (
        dict(_describe(row, texts, bands.get(row.Index, {})))
        for row, texts in zip(rows.itertuples(), prefixes, strict=True)
    )
    # A word that only a held-out fold has gets a weight of zero, so one vocabulary leaks nothing.
    parts = [DictVectorizer(sort=False).fit_transform(described)]
    if embed:
        for place in (-1, -2):
            vectors = embed([texts[place] for texts in prefixes])
            parts.append(_EMBEDDING_SCALE * vectors @ main_directions(vectors))
    return sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")


def _banded(values: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 6:
        return pd.qcut(values, 4, labels=False, duplicates="drop")
    return values.map(str)


def _describe(row: Any, prefix: Sequence[str], profile: dict[str, Any]) -> Iterator[tuple[str, float]]:
    yield f"turn {min(row.customer_turn, _LAST_TURN_NUMBER)}", _LABEL_SCALE
    yield f"after {row.previous_stage}", _LABEL_SCALE
    yield f"tactic {row.tactic}", _LABEL_SCALE
    yield f"after {row.previous_stage} and {row.tactic}", 1.0
    for name, value in profile.items():
        yield f"profile {name} {value}", 1.0
    yield from prefix_terms(prefix)
