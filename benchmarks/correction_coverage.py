"""How often corrected intervals cover the true figures, on seeded synthetic audits with an erring perceiver.

python -m benchmarks.correction_coverage [--audits 1000] [--labels 200] [--conversations 400] [--seed 1]
"""

import argparse

import duckdb
import numpy as np
import pandas as pd

from benchmarks.synthetic_world import LEAVE, Audit, draw_audit, draw_probes
from walkaway.stats.bootstrap import Estimate, Resampler
from walkaway.stats.correction import correct_bias
from walkaway.stats.groups import group_means
from walkaway.stats.marginal import marginal_means
from walkaway.stats.pairs import prepare_pairs
from walkaway.store.database import Store

RESAMPLES = 1000  # a tenth of an audit's, for time
SIMULATOR = "persona"
FIGURES = ("bias_non_buyers", "bias_buyers", "delta", "marginal_bias")
# True stages by perceived ones, as an embedded perceiver read Persuasion for Good.
CONFUSION = np.array(
    [[60, 2, 21, 6, 2], [11, 98, 76, 17, 6], [29, 10, 406, 24, 20], [3, 4, 19, 52, 7], [16, 2, 4, 13, 121]]
)
CHANCES = CONFUSION / CONFUSION.sum(axis=1, keepdims=True)

# The store's tables, as far as the sheet's two queries read them.
TABLES = """
create or replace table probes as
    select probe_id, conversation_id, '[]' as prefix, if(is_exit, null, 'real') as real_text from pairs;
create or replace table simulated_turns as
    select 'run' as run_id, probe_id, simulator, if(has_left, 'left', 'answered') as status, 'said' as text
    from pairs;
create or replace table run_conversations as
    select distinct 'run' as run_id, conversation_id, is_buyer from pairs;
"""
SHEET = """
create or replace table sheet_rows as
select probe_id as row_id, 'run' as run_id, probe_id, if(is_simulated, simulator, null) as simulator, conversation_id
from candidates
"""


def true_biases(random: np.random.Generator, customers: int = 400_000) -> dict[str, float]:
    """In a very large population, worked out without the library."""
    probes = draw_probes(random, customers)
    paired = probes[(probes["real"] != LEAVE) & (probes[SIMULATOR] != LEAVE)]
    difference = paired[SIMULATOR] - paired["real"]
    means = difference[paired["position"] > 0].groupby([paired["is_buyer"], paired["conversation"]]).mean()
    non_buyers, buyers = means.groupby("is_buyer").mean()
    marginal = np.average(difference, weights=paired["spot_weight"])
    return dict(zip(FIGURES, (non_buyers, buyers, non_buyers - buyers, marginal), strict=True))


def perceive(random: np.random.Generator, depths: pd.Series) -> np.ndarray:
    steps = CHANCES.cumsum(axis=1)[np.minimum(depths, LEAVE - 1), :-1]
    return np.where(depths == LEAVE, LEAVE, (random.random((len(depths), 1)) > steps).sum(axis=1))


def draw_sheet(store: Store, frame: pd.DataFrame, labels: int) -> pd.DataFrame:
    """People give the true stage to the rows that the product's own queries draw and weigh."""
    columns = ["simulator", "probe_id", "conversation_id", "is_buyer", "is_exit", "has_left"]
    store.connection.register("pairs", frame[columns])
    store.execute(TABLES)
    store.connection.register("candidates", store.frame("labelling/candidates", run_id="run", rows=labels))
    store.execute(SHEET)
    sheet = store.frame("results/sheet_draws", run_id="run")
    turns, is_simulated = frame.set_index("probe_id").loc[sheet["probe_id"]], sheet["simulator"].notna()
    return sheet.assign(
        is_simulated=is_simulated,
        depth=np.where(is_simulated, turns["true_simulated"], turns["true_real"]),
        perceived_depth=np.where(is_simulated, turns["simulated_depth"], turns["real_depth"]),
    )


def one_audit(
    random: np.random.Generator, store: Store, conversations: int, labels: int
) -> dict[tuple[str, str], Estimate | None]:
    audit = draw_audit(random, conversations)
    real, simulated = audit.probes["real"], audit.probes[SIMULATOR]
    perceived = {"real": perceive(random, real), SIMULATOR: perceive(random, simulated)}
    probes = audit.probes.assign(true_real=real, true_simulated=simulated, **perceived)
    frame = prepare_pairs(Audit(probes, audit.buyer_share).pairs(SIMULATOR))
    resampler = Resampler(frame, int(random.integers(2**32)), RESAMPLES)
    corrected = correct_bias(frame, draw_sheet(store, frame, labels), audit.buyer_share, resampler)

    placed, spots = (frame[frame["is_paired"] & (frame[kind] > 0)] for kind in ("position", "spot_weight"))
    groups = group_means(placed, placed["difference"], resampler)
    (marginal,) = marginal_means(spots, audit.buyer_share, resampler, spots["difference"])
    plain = zip(FIGURES, (groups.non_buyers, groups.buyers, groups.delta, marginal), strict=True)
    return {
        **{(name, "plain"): Estimate.of(draws) for name, draws in plain},
        **{(name, "corrected"): getattr(corrected, name) for name in FIGURES},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"audits": 1000, "labels": 200, "conversations": 400, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    truth = true_biases(np.random.default_rng(0))
    store, rows = Store(duckdb.connect(config={"threads": 1})), []
    for number in range(options.audits):
        random = np.random.default_rng([options.seed, number])
        for (name, kind), figure in one_audit(random, store, options.conversations, options.labels).items():
            if figure and figure.low is not None and figure.high is not None:
                covers, width = figure.low <= truth[name] <= figure.high, figure.high - figure.low
                rows.append((name, kind, truth[name], figure.estimate, covers, width))
    audits = pd.DataFrame(rows, columns=["figure", "kind", "truth", "mean", "coverage", "width"])
    groups = audits.groupby(["figure", "kind"])
    slope = np.polyfit(np.arange(LEAVE), CHANCES @ np.arange(LEAVE), 1)[0]
    print(f"The perceiver moves {slope:.2f} of a stage for each true stage.")
    print(groups.mean().assign(audits=groups.size()).round(3).to_string())


if __name__ == "__main__":
    main()
