"""The model that is left of a large one once every variable but one has been summed or integrated out."""

from dataclasses import replace

from sympy import Symbol

from symbayes.model.model import Model, Question, Variable
from symbayes.steps.nodes import Law


def reduced_model(model: Model, question: Question, x: Symbol, posterior: Law) -> Model:
    """`x` alone, with its posterior for a prior and no data, and the same question about it."""
    asked = replace(question, condition=None, observed=None)
    return Model((Variable(x, (x,), posterior),), (), (asked,), model.assumptions, model.definitions)
