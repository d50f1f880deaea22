"""Signs that a simulator acts a customer, where a real one just writes."""

import re
from dataclasses import dataclass

import pandas as pd

from walkaway.stats.bootstrap import Draws, Estimate, Resampler, low_end
from walkaway.stats.marginal import marginal_means, marginal_pairs

_GESTURE = (
    r"(?:(?:sigh|laugh|grinn?|shrugg?|nodd?|frown|scoff|groan|mutter|whisper|gasp|wink|yawn|eye ?roll)(?:s|ed|ing)?"
    r"|(?:paus|chuckl|smil|mumbl|silenc)(?:es?|ed|ing)|laughter|hesita\w+|(?:s[kc]eptical|sarcastic|nervous|impatient)\w*"
    r"|roll(?:s|ing)? (?:my |her |his |their )?eyes|clears? (?:my |her |his )?throat|hangs? up|walks? away"
    r"|leaves the|annoyed)\b"
)
# (笑) and （泣） are left out: people type those.
_GESTURE_WITHOUT_SPACES = (
    "ため息|溜息|沈黙|苦笑い|少し考え|首をかしげ|うなず|叹气|叹了|沉默|犹豫|皱眉|点头|摇头|停顿"
)
_STAGE_DIRECTION = re.compile(
    rf"[*(\[（【](?:\w+ ){{0,2}}(?:{_GESTURE}|\w{{0,6}}(?:{_GESTURE_WITHOUT_SPACES}))"
    r"[^*()\[\]（）【】\n]{0,40}[*)\]）】]",
    re.IGNORECASE,
)
_ROLE_PLAY = re.compile(
    r"\b(?:as (?:an?|the) (?:\w+ )?(?:customer|persona|character|AI)|in character|role-?play(?:ing)?"
    r"|my (?:persona|character)|(?:this|the) (?:scenario|simulation))\b|^\W*(?:customer|user)\W{0,2}:"
    r"|扮演|作为(?:一[个位名])?(?:顾客|客户)|ロールプレイ|顧客として",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Sign:
    """Shares of turns, on the probes where both sides answered."""

    real: Estimate | None
    simulated: Estimate | None
    excess: Estimate | None

    @property
    def is_exaggerated(self) -> bool:
        return low_end(self.excess) > 0


def measure_exaggeration(
    frame: pd.DataFrame, buyer_share: float | None, resampler: Resampler
) -> dict[str, Sign]:
    rows = marginal_pairs(frame)

    def matches(pattern: re.Pattern[str], side: str) -> pd.Series:
        return rows[f"{side}_text"].map(lambda text: bool(pattern.search(text))).astype(bool)

    def sign(real: Draws, simulated: Draws) -> Sign:
        return Sign(Estimate.of(real), Estimate.of(simulated), Estimate.of(simulated - real))

    sides = {
        "stage_directions": (matches(_STAGE_DIRECTION, "real"), matches(_STAGE_DIRECTION, "simulated")),
        # Notes on the role are cut before a turn is stored, so having been cleaned counts too.
        "role_play": (matches(_ROLE_PLAY, "real"), matches(_ROLE_PLAY, "simulated") | rows["is_cleaned"]),
        "resistance": (rows["real_depth"] == 0, rows["simulated_depth"] == 0),
    }
    return {name: sign(*marginal_means(rows, buyer_share, resampler, *both)) for name, both in sides.items()}
