"""What agents earned in simulated conversations."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from walkaway.conversations.conversation import Conversation
from walkaway.conversations.endings import Ending
from walkaway.simulators.fitting.cross_fit import CrossFit

Measure = Literal["revenue", "conversion"]


def measure_for(fits: CrossFit, conversations: Sequence[Conversation]) -> Measure:
    """Revenue only if every sale had to have a price."""
    used = (fits.without_customer_of(played.conversation_id) for played in conversations)
    return "revenue" if all(fit.needs_price() for fit in used) else "conversion"


def earnings(conversations: Sequence[Conversation]) -> pd.DataFrame:
    """A row for each, with a column for each measure. A lost conversation has NaN in both."""
    standings = [played.standing for played in conversations]
    frame = pd.DataFrame(
        {
            "conversion": [standing.outcome == "bought" for standing in standings],
            "revenue": [standing.price or 0 for standing in standings],
        },
        dtype=float,
    )
    frame.loc[[standing.ending == Ending.LOST for standing in standings]] = float("nan")
    return frame.assign(conversation_id=[played.conversation_id for played in conversations])
