"""Whether a reply is one that other customers give as well."""

import re

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from walkaway.text.terms import terms_of

# Any reply has a twin among enough others, so their number must not grow with the sample.
_COMPARED = 100
_ALIKE = 0.8  # the cosine of two replies' words and pairs of words


def variety_scores(replies: pd.DataFrame, texts: pd.Series) -> pd.Series:
    """1 unless another customer's reply is nearly the same. `replies` is in random order."""
    counter = TfidfVectorizer(
        analyzer=lambda text: terms_of(re.sub(r"\d+", "0", text)) or [text], use_idf=False
    )
    words, customers = counter.fit_transform(texts), replies["cluster"].to_numpy()
    scores = []
    for block in np.array_split(np.arange(len(texts)), max(1, round(len(texts) / _COMPARED))):
        is_alike = (words[block] @ words[block].T).toarray() >= _ALIKE
        scores.append(~(is_alike & (customers[block, None] != customers[block])).any(axis=1))
    return pd.Series(np.concatenate(scores), replies.index, dtype=float)
