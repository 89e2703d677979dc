"""scikit-learn's Naive Bayes estimators, with exact counts and exact decisions.

>>> from symbayes.sklearn import BernoulliNB
>>> model = BernoulliNB().fit([[1, 1], [0, 0]], ["a", "b"])
>>> model.predict_proba_exact([[1, 1]]).tolist()
[[Fraction(4, 5), Fraction(1, 5)]]
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("symbayes.sklearn needs scikit-learn: pip install 'symbayes[sklearn]'")

from symbayes.sklearn.categorical import CategoricalNB
from symbayes.sklearn.counted import BernoulliNB, ComplementNB, MultinomialNB
from symbayes.sklearn.explaining import explain
from symbayes.sklearn.gaussian import GaussianNB
from symbayes.sklearn.mixed import MixedNB

__all__ = ["BernoulliNB", "CategoricalNB", "ComplementNB", "GaussianNB", "MixedNB", "MultinomialNB", "explain"]
