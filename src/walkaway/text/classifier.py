"""A logistic regression on words that sorts texts into two kinds, cross-fitted by customer."""

from math import log2

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walkaway.core.blas import one_thread
from walkaway.text.folds import FoldModels, Predict, Rows
from walkaway.text.terms import terms_of


class WordClassifier:
    @one_thread
    def __init__(self, texts: pd.Series, kinds: pd.Series, folds: pd.Series) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression

        self._words = TfidfVectorizer(analyzer=lambda text: [*terms_of(text), f"<{log2(1 + len(text)):.0f}>"])
        features = self._words.fit_transform(texts)

        def fit(train: Rows, _: int) -> Predict | None:
            if kinds[train].nunique() < 2:
                return None
            model = LogisticRegression(C=4, class_weight="balanced", solver="liblinear", random_state=0)
            model.fit(features[train], kinds[train])
            return lambda rows: model.predict_proba(rows)[:, 1]

        self._models = FoldModels(folds, fit)

    def chances(self, texts: pd.Series, folds: pd.Series) -> NDArray[np.float64]:
        """That each text is of the kind True, by a fit that left out its fold."""
        return self._models.predict(self._words.transform(texts), folds, default=0.5)
