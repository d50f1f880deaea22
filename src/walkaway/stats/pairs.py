"""The frame that all statistics start from: one row per probe, with the real stage and the simulated one."""

import pandas as pd

from walkaway.core.errors import InputError
from walkaway.core.turns import DEPTH

_NEEDED = ("conversation_id", "is_buyer", "real_stage", "simulated_stage")
_OPTIONAL = {
    "customer_id": None,
    "has_left": False,
    "is_exit": False,
    "spot_weight": 0.0,
    "lost_reason": None,
    "is_paying": None,
    **dict.fromkeys(("real_emotion", "simulated_emotion", "real_blocker", "simulated_blocker")),
}


def prepare_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
    """Check a caller's frame, and add the depths and the flags that the statistics use."""
    if missing := [column for column in _NEEDED if column not in pairs]:
        raise InputError(f"The pairs need the columns {', '.join(_NEEDED)}; {', '.join(missing)} is missing.")
    if "simulator" in pairs and pairs["simulator"].nunique() > 1:
        raise InputError("The pairs hold several simulators. Measure one at a time.")
    frame = pairs.assign(**{name: default for name, default in _OPTIONAL.items() if name not in pairs})
    frame = frame.reset_index(drop=True)
    if frame["conversation_id"].isna().any():
        raise InputError("Every pair needs a conversation_id.")
    for flag in ("is_buyer", "has_left", "is_exit"):
        if not frame[flag].isin([True, False]).all():
            raise InputError(f"{flag} must be true or false in every row.")
        frame[flag] = frame[flag].astype(bool)
    frame["conversation_id"] = frame["conversation_id"].astype(str)
    frame["customer_id"] = frame["customer_id"].mask(frame["customer_id"] == "")
    if (frame.groupby("conversation_id")[["is_buyer", "customer_id"]].nunique(dropna=False) > 1).any(
        axis=None
    ):
        raise InputError("All rows of a conversation must have the same is_buyer and customer_id.")

    for side in ("real", "simulated"):
        stages = frame[f"{side}_stage"].astype(object)
        if unknown := set(stages.dropna()) - set(DEPTH):
            raise InputError(
                f"{side}_stage holds {min(map(str, unknown))!r}; the stages are {', '.join(DEPTH)}."
            )
        frame[f"{side}_depth"] = stages.map(DEPTH).astype(float)
    if "positions" in frame:
        frame["is_positioned"] = frame["positions"].map(len).astype(int) > 0
    else:
        given = frame["position"] if "position" in frame else [None] * len(frame)
        frame["positions"] = pd.Series(
            [[] if pd.isna(position) else [position] for position in given], dtype=object
        )
        frame["is_positioned"] = True
    frame["is_paired"] = frame["real_depth"].notna() & frame["simulated_depth"].notna() & ~frame["has_left"]
    frame["is_lost"] = (
        ~frame["is_paired"] & ~frame["has_left"] & (~frame["is_exit"] | frame["lost_reason"].notna())
    )
    frame["difference"] = frame["simulated_depth"] - frame["real_depth"]
    return frame
