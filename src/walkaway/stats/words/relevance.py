"""Whether a reply answers its own agent turn, or could stand after any other."""

import numpy as np
import pandas as pd

from walkaway.text.terms import Embed

_RIVALS = [offset for offset in range(-10, 11) if offset]


def relevance_scores(replies: pd.DataFrame, texts: pd.Series, embed: Embed) -> pd.Series:
    """The share of other agent turns that lie further from the reply than its own does. Luck gives a half.

    The others drew a real reply of the same stage at about the same turn, so knowing those two earns nothing.
    `replies` is in random order.
    """
    ordered = replies.sort_values(["real_depth", "customer_turn"], kind="stable")
    said, asked = embed(texts[ordered.index].tolist()), embed(ordered["agent_turn"].tolist())
    own, customers = (said * asked).sum(axis=1), ordered["cluster"].to_numpy()
    wins, rivals = np.zeros(len(ordered)), np.zeros(len(ordered))
    for offset in _RIVALS:
        is_other = np.roll(customers, offset) != customers
        lead = own - (said * np.roll(asked, offset, axis=0)).sum(axis=1)
        wins += is_other * (1 + np.sign(lead.round(5))) / 2
        rivals += is_other
    return pd.Series(wins / np.where(rivals > 0, rivals, np.nan), ordered.index)
