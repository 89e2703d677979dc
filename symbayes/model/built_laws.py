"""The laws that are built from lists, formulas or other laws, and so are no families."""

from collections.abc import Mapping

BUILT_LAWS: Mapping[str, tuple[str, ...]] = {
    "Point": ("x",),
    "Triangular": ("lo", "peak", "hi"),
    "Density": ("formula", "lo", "hi"),
    "Mass": ("formula", "lo", "hi"),
    "Histogram": ("edges", "weights"),
    "Truncated": ("distribution", "lo", "hi"),
    "Sum": ("count", "distribution"),
    "Categorical": ("probabilities",),
    "Dirichlet": ("counts",),
    "Multinomial": ("n", "probabilities"),
    "MultivariateNormal": ("mean", "covariance"),
    "Table": (),
    "Mixture": (),
}
"""Each with its arguments. Table and Mixture take any number of `value: weight` entries."""

CONDITIONAL = "Conditional"
"""The law of a variable from a network file. It has the states, the parents and the `IntegerTable` of the weights."""
