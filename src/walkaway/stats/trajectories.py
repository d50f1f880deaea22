"""How whole conversations go, simulated against real.

A conversation runs until its customer leaves, first reaches deciding, or says that their goal is met. One that
stops for another reason (the agent ends it, a payment cuts it, a call is lost) is censored: it counts for the
turns that it had, as in Aalen and Johansen's estimator.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from walkaway.core.turns import DEPTH, LEAVING, MOVES, STAGES
from walkaway.stats.bootstrap import Draws, Estimate, Resampler, ratio
from walkaway.stats.ranking import clear_sign

GOAL_MET = "goal_met"
_DECIDING = STAGES[-1]

# One entry a customer turn: a stage, None where the perceiver gave none, and last perhaps LEAVING or GOAL_MET.
Moves = Sequence[str | None]


@dataclass(frozen=True)
class Trajectory:
    turns: Estimate | None  # that a customer writes, on average
    reach_deciding: Estimate | None
    leave: Estimate | None
    writing: list[Estimate | None]  # by turn: the share of customers who still write
    depth: list[Estimate | None]  # by turn: their mean depth
    moves_after: dict[str, dict[str, int]]  # counts, by the stage before


@dataclass(frozen=True)
class Gap:
    """Simulated minus real."""

    turns: Estimate | None
    reach_deciding: Estimate | None
    leave: Estimate | None
    depth: list[Estimate | None]
    depth_slope: Estimate | None  # of that error, per turn
    is_compounding: bool


def until_decided(moves: Moves, most: int) -> list[str | None]:
    kept = list(moves[:most])
    return kept[: kept.index(_DECIDING) + 1] if _DECIDING in kept else kept


def horizon_of(sides: Sequence[pd.DataFrame], most: int) -> int:
    """The last turn about which every side has something to say."""
    horizon = most
    for side in sides:
        longest = max(map(len, side["moves"]))
        if any(
            len(moves) == longest and moves[-1] not in (_DECIDING, LEAVING, GOAL_MET)
            for moves in side["moves"]
        ):
            horizon = min(horizon, longest)
    return horizon


class Trajectories:
    """One side's conversations: a frame of `conversation_id` and `moves`. Its figures are draws, so they pair."""

    def __init__(self, frame: pd.DataFrame, horizon: int, resampler: Resampler) -> None:
        self._moves = [until_decided(moves, horizon) for moves in frame["moves"]]
        self.writing: list[Draws] = []
        self.depth: list[Draws] = []
        self.labelled: list[float] = []
        (everyone,) = resampler.sums(frame, np.ones(len(frame)))
        staying, self.reach_deciding, self.leave = np.ones_like(everyone), 0 * everyone, 0 * everyone
        for turn in range(horizon):
            at_turn = [moves[turn] if turn < len(moves) else "" for moves in self._moves]
            at_risk, left, decided, done, labelled, depths = resampler.sums(
                frame,
                [move != "" for move in at_turn],
                *([move == ending for move in at_turn] for ending in (LEAVING, _DECIDING, GOAL_MET)),
                [move in DEPTH for move in at_turn],
                [DEPTH.get(str(move), 0) for move in at_turn],
            )
            each = np.nan_to_num(ratio(staying, at_risk))
            self.writing.append(each * (at_risk - left - done))
            self.leave = self.leave + each * left
            self.reach_deciding = self.reach_deciding + each * decided
            staying = each * (at_risk - left - done - decided)
            self.depth.append(ratio(depths, labelled))
            self.labelled.append(float(labelled[0]))
        self.turns: Draws = np.sum(self.writing, axis=0)

    def trajectory(self) -> Trajectory:
        counts = {stage: dict.fromkeys(MOVES, 0) for stage in STAGES[:-1]}
        for moves in self._moves:
            for before, after in pairwise(moves):
                if before in counts and after in MOVES:
                    counts[before][after] += 1
        turns, reach, leave = map(Estimate.of, (self.turns, self.reach_deciding, self.leave))
        return Trajectory(
            turns, reach, leave, [*map(Estimate.of, self.writing)], [*map(Estimate.of, self.depth)], counts
        )

    def against(self, real: "Trajectories") -> Gap:
        errors = [simulated - other for simulated, other in zip(self.depth, real.depth, strict=True)]
        depth = [Estimate.of(error) for error in errors]
        # The opening is the same on both sides, and a turn with no interval has too few customers.
        turns = [turn for turn, error in enumerate(depth) if turn and error and error.low is not None]
        slope, grows = None, False
        if len(turns) > 1:
            weights = np.array([1 / (1 / self.labelled[turn] + 1 / real.labelled[turn]) for turn in turns])
            centred = np.array(turns) - np.average(turns, weights=weights)
            chosen = np.array([errors[turn] for turn in turns])
            slope = Estimate.of((weights * centred) @ chosen / (weights @ centred**2))
            if slope:
                first, last = np.average(chosen[:, 0], weights=weights) + slope.estimate * centred[[0, -1]]
                grows = bool(clear_sign(slope) and abs(last) > abs(first))
        return Gap(
            Estimate.of(self.turns - real.turns),
            Estimate.of(self.reach_deciding - real.reach_deciding),
            Estimate.of(self.leave - real.leave),
            depth,
            slope,
            grows,
        )
