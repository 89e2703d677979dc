"""scikit-learn's own checks of an estimator."""

from sklearn.utils.estimator_checks import parametrize_with_checks

import symbayes.sklearn


@parametrize_with_checks(
    [getattr(symbayes.sklearn, name)() for name in symbayes.sklearn.__all__ if name.endswith("NB")]
)
def test_estimator_checks(estimator, check):
    check(estimator)
