"""A logistic regression on words that sorts texts into two kinds, cross-fitted by customer."""

from math import log2

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from walkaway.core.blas import one_thread
from walkaway.text.terms import terms_of


class WordClassifier:
    @one_thread
    def __init__(self, texts: pd.Series, kinds: pd.Series, folds: pd.Series) -> None:
        self._words = TfidfVectorizer(analyzer=lambda text: [*terms_of(text), f"<{log2(1 + len(text)):.0f}>"])
        features, self._models = self._words.fit_transform(texts), {}
        for fold in folds.unique():
            train = (folds != fold).to_numpy()
            if kinds[train].nunique() == 2:
                model = LogisticRegression(C=4, class_weight="balanced", solver="liblinear", random_state=0)
                self._models[fold] = model.fit(features[train], kinds[train])

    def chances(self, texts: pd.Series, folds: pd.Series) -> NDArray[np.float64]:
        """That each text is of the kind True, by a fit that left out its fold."""
        features, chances = self._words.transform(texts), np.full(len(texts), 0.5)
        for fold, model in self._models.items():
            if (rows := (folds == fold).to_numpy()).any():
                chances[rows] = model.predict_proba(features[rows])[:, 1]
        return chances
