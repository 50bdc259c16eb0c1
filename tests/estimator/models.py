"""Small models that make the classifier's behaviour visible."""

from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB


class SlowNB(GaussianNB):
    """GaussianNB by scikit-learn's own code, because the kernel skips subclasses."""


class FirstColumn(ClassifierMixin, BaseEstimator):
    """Scores each row by its first column, and logs what it is asked to do."""

    fits: ClassVar = []
    scored: ClassVar = []

    @classmethod
    def fresh(cls):
        cls.fits.clear()
        cls.scored.clear()
        return cls()

    def fit(self, X, y, sample_weight=None, extra=None):
        self.fits.append({"X": X, "sample_weight": sample_weight, "extra": extra})
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X):
        self.scored.append(X)
        return np.asarray(X)[:, 0].astype(float)

    def predict(self, X):
        return self.classes_[(self.decision_function(X) > 0).astype(int)]
