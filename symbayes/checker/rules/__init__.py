"""The rules that hold in every kind of problem, one file for each."""

from symbayes.checker.claims import RuleCheck
from symbayes.checker.rules import algebra, antiderivative, divergence, enclosure, identity, inequality, linearity
from symbayes.steps.step import Relation, Rule

RULES: dict[Rule, RuleCheck] = {
    Rule.ALGEBRA: algebra.check_equal,
    Rule.DERIVATIVE: algebra.check_equal,
    Rule.LINEARITY: linearity.check,
    Rule.ANTIDERIVATIVE: antiderivative.check,
    Rule.EVALUATION: antiderivative.check_evaluation,
    Rule.IDENTITY: identity.check,
    Rule.DIVERGENCE: divergence.check,
    Rule.INEQUALITY: inequality.check,
    Rule.ENCLOSURE: enclosure.check,
}

RELATIONS: dict[Rule, tuple[Relation, ...]] = dict.fromkeys(Rule, (Relation.EQUAL,)) | {
    Rule.PROPORTION: (Relation.PROPORTIONAL,),
    Rule.FAMILY: (Relation.DISTRIBUTED,),
    Rule.INEQUALITY: (Relation.LESS, Relation.AT_MOST, Relation.GREATER, Relation.AT_LEAST),
    Rule.HIERARCHY: (Relation.EQUAL, Relation.PROPORTIONAL, Relation.DISTRIBUTED),
    Rule.ENCLOSURE: (Relation.EQUAL, Relation.APPROXIMATE),
    Rule.HIGHEST_DENSITY: (Relation.EQUAL, Relation.APPROXIMATE),
}
