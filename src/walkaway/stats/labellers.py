"""The perceiver against people's labels, and those people against each other."""

from dataclasses import dataclass

import pandas as pd

from walkaway.stats.agreement import Agreement, GroupAgreement, fleiss_kappa, kappa_by_side, majority
from walkaway.stats.bootstrap import Resampler


@dataclass(frozen=True, kw_only=True)
class PeopleAgreement:
    """Each agreement is given for all, real and simulated turns. People are the first reader."""

    turns: int
    lost_turns: int  # the perceiver gave no stage
    split_turns: int  # no stage had a majority
    majority: dict[str, Agreement]
    labellers: dict[str, dict[str, Agreement]]
    among_labellers: GroupAgreement | None


def compare_with_people(labels: pd.DataFrame) -> PeopleAgreement:
    """`labels` has a row per turn and labeller, with the person's `stage` and the `perceived_stage`."""
    # Numbered, since a labeller may be named like any other column.
    columns = {name: f"labeller {number}" for number, name in enumerate(sorted(set(labels["labeller"])))}
    stages = labels.pivot(index="turn_id", columns="labeller", values="stage").rename(columns=columns)
    turns = labels.drop_duplicates("turn_id").join(stages, on="turn_id")
    turns["majority"] = majority(turns, list(columns.values()))
    resampler = Resampler(turns)
    return PeopleAgreement(
        turns=len(turns),
        lost_turns=int(turns["perceived_stage"].isna().sum()),
        split_turns=int(turns["majority"].isna().sum()),
        majority=kappa_by_side(turns, "majority", "perceived_stage", resampler),
        labellers={
            name: kappa_by_side(turns, column, "perceived_stage", resampler)
            for name, column in columns.items()
        },
        among_labellers=fleiss_kappa(turns, list(columns.values()), resampler),
    )
