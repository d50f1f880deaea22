"""How often corrected intervals cover the true figures, on seeded synthetic audits with an erring perceiver.

python -m benchmarks.correction_coverage [--audits 800] [--labels 200] [--conversations 400] [--seed 3]

Audits are drawn from one large population, so that the slow steps run once: making chats, and the product's own
queries that pick each conversation's turn for a sheet and weigh it.
"""

import argparse

import duckdb
import numpy as np
import pandas as pd

from benchmarks.synthetic_world import LEAVE, Audit, draw_audit
from walkaway.stats.bootstrap import Estimate, Resampler
from walkaway.stats.correction import correct_bias
from walkaway.stats.groups import group_means
from walkaway.stats.marginal import marginal_means
from walkaway.stats.pairs import prepare_pairs
from walkaway.store.database import Store

RESAMPLES = 1000  # a tenth of an audit's, for time
POPULATION = 40_000  # conversations
SLOPE = 0.56  # stages that the perceiver moves for each true stage
SIMULATOR = "persona"
FIGURES = ("bias_non_buyers", "bias_buyers", "delta", "marginal_bias")
# True stages by perceived ones, as an embedded perceiver read Persuasion for Good.
CONFUSION = np.array(
    [[60, 2, 21, 6, 2], [11, 98, 76, 17, 6], [29, 10, 406, 24, 20], [3, 4, 19, 52, 7], [16, 2, 4, 13, 121]]
)

# The store's tables, as far as the sheet's two queries read them.
TABLES = """
create table probes as
    select probe_id, conversation_id, '[]' as prefix, if(is_exit, null, 'real') as real_text from pairs;
create table simulated_turns as
    select 'run' as run_id, probe_id, simulator, if(has_left, 'left', 'answered') as status, 'said' as text
    from pairs;
create table run_conversations as
    select distinct 'run' as run_id, conversation_id, is_buyer from pairs;
"""
SHEET = """
create table sheet_rows as
select probe_id as row_id, 'run' as run_id, probe_id, if(is_simulated, simulator, null) as simulator, conversation_id
from candidates
"""


def erring_perceiver(depths: pd.Series) -> np.ndarray:
    """Chances of each perceived stage: the confusions above, mixed with enough guessing to give the slope."""
    chances = CONFUSION / CONFUSION.sum(axis=1, keepdims=True)
    kept = SLOPE / np.polyfit(depths, (chances @ np.arange(LEAVE))[depths], 1)[0]
    return kept * chances + (1 - kept) * CONFUSION.sum(axis=0) / CONFUSION.sum()


def draw_population(random: np.random.Generator) -> pd.DataFrame:
    """Pairs that both sides answered, with perceived and true depths."""
    audit = draw_audit(random, POPULATION)
    probes = audit.probes[(audit.probes["real"] != LEAVE) & (audit.probes[SIMULATOR] != LEAVE)]
    steps = erring_perceiver(probes["real"]).cumsum(axis=1)[:, :-1]
    perceived = {
        side: (random.random((len(probes), 1)) > steps[probes[side]]).sum(axis=1)
        for side in ("real", SIMULATOR)
    }
    probes = probes.assign(true_real=probes["real"], true_simulated=probes[SIMULATOR], **perceived)
    return prepare_pairs(Audit(probes, audit.buyer_share).pairs(SIMULATOR))


def true_biases(population: pd.DataFrame) -> dict[str, float]:
    """Worked out without the library."""
    difference = population["true_simulated"] - population["true_real"]
    conversations = [population["is_buyer"], population["conversation"]]
    means = difference[population["position"] > 0].groupby(conversations).mean()
    non_buyers, buyers = means.groupby("is_buyer").mean()
    marginal = np.average(difference, weights=population["spot_weight"])
    return dict(zip(FIGURES, (non_buyers, buyers, non_buyers - buyers, marginal), strict=True))


def label_every_conversation(population: pd.DataFrame) -> pd.DataFrame:
    """People give the true stage to the rows of the longest sheet that can be exported."""
    store = Store(duckdb.connect(config={"threads": 1}))
    columns = ["simulator", "probe_id", "conversation_id", "is_buyer", "is_exit", "has_left"]
    store.connection.register("pairs", population[columns])
    store.execute(TABLES)
    candidates = store.frame("labelling/candidates", run_id="run", rows=len(population))
    store.connection.register("candidates", candidates)
    store.execute(SHEET)
    sheet = store.frame("results/sheet_draws", run_id="run")
    turns = population.set_index("probe_id").loc[sheet["probe_id"]]
    is_simulated = sheet["simulator"].notna()
    return sheet[["probe_id", "weight"]].assign(
        **{name: turns[name].to_numpy() for name in ("conversation", "customer", "is_buyer", "is_short")},
        is_simulated=is_simulated,
        depth=np.where(is_simulated, turns["true_simulated"], turns["true_real"]),
        perceived_depth=np.where(is_simulated, turns["simulated_depth"], turns["real_depth"]),
    )


def one_audit(
    random: np.random.Generator, population: pd.DataFrame, rows: pd.DataFrame, conversations: int, labels: int
) -> dict[tuple[str, str], Estimate | None]:
    """Whole customers fill a sample balanced by outcome, and its sheet is balanced by outcome and side."""
    lots = random.random(rows["customer"].max() + 1)[rows["customer"]]
    first = np.argpartition(lots, 4 * conversations)[: 4 * conversations]
    rows = rows.iloc[first[np.argsort(lots[first])]]
    rows = rows[(~rows["is_short"]).groupby(rows["is_buyer"]).cumsum() <= conversations // 2]
    sheet = rows.sample(frac=1, random_state=random).groupby(["is_buyer", "is_simulated"]).head(labels // 4)
    frame = population[population["conversation"].isin(rows["conversation"])]
    resampler = Resampler(frame, int(random.integers(2**32)), RESAMPLES)
    corrected = correct_bias(frame, sheet, None, resampler)

    placed, spots = (frame[frame[kind] > 0] for kind in ("position", "spot_weight"))
    groups = group_means(placed, placed["difference"], resampler)
    (marginal,) = marginal_means(spots, None, resampler, spots["difference"])
    plain = zip(FIGURES, (groups.non_buyers, groups.buyers, groups.delta, marginal), strict=True)
    return {
        **{(name, "plain"): Estimate.of(draws) for name, draws in plain},
        **{(name, "corrected"): getattr(corrected, name) for name in FIGURES},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"audits": 800, "labels": 200, "conversations": 400, "seed": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    population = draw_population(random)
    truth, sheet = true_biases(population), label_every_conversation(population)
    slope = np.polyfit(population["true_real"], population["real_depth"], 1)[0]
    print(f"The perceiver moves {slope:.2f} of a stage for each true stage.")
    # Text columns are the slowest to take rows from.
    population = population.select_dtypes(["number", "bool"])
    population["conversation_id"] = population["conversation"]
    rows = []
    for _ in range(options.audits):
        figures = one_audit(random, population, sheet, options.conversations, options.labels)
        for (name, kind), figure in figures.items():
            if figure and figure.low is not None and figure.high is not None:
                covers, width = figure.low <= truth[name] <= figure.high, figure.high - figure.low
                rows.append((name, kind, truth[name], figure.estimate, covers, width))
    audits = pd.DataFrame(rows, columns=["figure", "kind", "truth", "mean", "coverage", "width"])
    groups = audits.groupby(["figure", "kind"])
    print(groups.mean().assign(audits=groups.size()).round(3).to_string())


if __name__ == "__main__":
    main()
