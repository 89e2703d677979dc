"""For every rule, a producer errs and carries the error through to its answer. The checker names that step."""

import operator
from dataclasses import replace

import pytest
import sympy

import symbayes as sb
from symbayes.language.parsing import parse_model
from symbayes.solver.inference import factor_graph as graph
from symbayes.solver.inference import stages
from symbayes.solver.solve import solve
from symbayes.steps.nodes import mul
from symbayes.steps.outline import Unshown, Working, steps_of
from symbayes.steps.patterns import Instance
from symbayes.steps.step import Rule, Verdict
from symbayes.verdicts import StepRefuted, check
from tests.checker.handwritten import bracket, checked

RISING = "x ~ Beta(2, 1)\nask "
UNIT = "0 <= x; x <= 1"
PRIOR = f"definition: f_0(x) = 2*x | {UNIT} | prior; 0; 0; 0\n"
DENSITY = f"{PRIOR}definition: f(x) = 2*x | {UNIT}\n"
CDF = "definition: P(x <= t) = 2*Integral(x, (x, 0, t)) | 0 < t; t < 1\nevaluation: . = t**2\n"
MEAN = f"{PRIOR}definition: mean(x) = 2*Integral(x**2, (x, 0, 1))\n"


def mean_of_x(script, exact, decimal=None):
    return checked(RISING + "mean(x)", script, name="mean(x)", exact=exact, decimal=decimal)


def definition(prior="2*x", integrand="2*x**2", top="1", value="2/3"):
    script = f"""definition: f_0(x) = {prior} | {UNIT} | prior; 0; 0; 0
        definition: mean(x) = Integral({integrand}, (x, 0, {top}))
        evaluation: . = {value}"""
    return mean_of_x(script, value)


def algebra(integrand="2*x**2", top="1", value="2/3"):
    return mean_of_x(f"{MEAN}algebra: . = Integral({integrand}, (x, 0, {top}))\nevaluation: . = {value}", value)


def antiderivative(found="x**3/3", top="1", value="2/3"):
    return mean_of_x(f"{MEAN}antiderivative: . = 2*{bracket(found, 0, top)}\nevaluation: . = {value}", value)


def power_rule(value="2/3"):
    return mean_of_x(f"{MEAN}evaluation: . = {value}", value)


def linearity(second="Integral(x - x**2, (x, 0, 1))", value="2/3"):
    parts = f"Integral(x, (x, 0, 1)) - {second}"
    split = f"linearity: . = 2*({parts}) | | Eq(Integral(x**2, (x, 0, 1)), {parts})"
    return mean_of_x(f"{MEAN}{split}\nevaluation: . = {value}", value)


def identity(cited="beta_integral(x, 3, 1)", found="2*beta(3, 1)", value="2/3"):
    return mean_of_x(f"{MEAN}identity: . = {found} | | {cited}\nalgebra: . = {value}", value)


def identity_with_condition(power=1, a=1, value="2"):
    script = f"""{PRIOR}definition: mean(3/x**{power}) = 6*Integral(x/x**{power}, (x, 0, 1))
        identity: . = 3*{value} | | beta_integral(x, {a}, 1)"""
    mean = "3/x" if power == 1 else f"3/x**{power}"
    script = script.replace(f"mean(3/x**{power})", f"mean({mean})")
    return checked(RISING + f"mean({mean})", script, name=f"mean({mean})", exact=f"3*{value}")


def divergence(power=2, value="oo"):
    script = f"""{PRIOR}definition: mean(1/x**{power}) = 2*Integral(x/x**{power}, (x, 0, 1))
        divergence: . = {value}"""
    return checked(RISING + f"mean(1/x^{power})", script, name=f"mean(1/x**{power})", exact=value)


def divergence_of_finite():
    return mean_of_x(f"{MEAN}divergence: . = oo", "oo")


def enclosure(decimal="0.6667", relation="≈"):
    return mean_of_x(f"{MEAN}evaluation: . = 2/3\nenclosure: . {relation} {decimal}", "2/3", decimal)


def quadrature(decimal="0.6667"):
    return mean_of_x(f"{MEAN}enclosure: . ≈ {decimal}", None, decimal)


def aside(line):
    """A step that no later one needs is checked all the same."""
    return mean_of_x(f"{MEAN}evaluation: . = 2/3\n{line}", "2/3")


def derivative(slope="6*x**2"):
    return aside(f"derivative: Derivative(x**2*f_0(x), x) = {slope} | {UNIT}")


def proportion(kernel="x", variables="x"):
    return aside(f"proportion: f_0(x) ∝ {kernel} | {UNIT} | {variables}")


def inequality(claim="x*(1 - x) is>= 0", top=1):
    return aside(f"inequality: {claim} | 0 <= x; x <= {top}")


def family(law="Beta(2, 1)"):
    script = f"{DENSITY}family: posterior(x) ~ {law}"
    return checked(RISING + "posterior(x)", script, name="posterior(x)", exact="2*x", family=law)


def mode(value="1"):
    return checked(RISING + "mode(x)", f"{DENSITY}mode: mode(x) = {value}", name="mode(x)", exact=value)


def quantile(value="sqrt(1/2)", within="0; 1"):
    script = f"{PRIOR}{CDF}quantile: median(x) = {value} | | {within}"
    return checked(RISING + "median(x)", script, name="median(x)", exact=value)


def highest_density(span="Span(0.5000, 1)"):
    script = f"{DENSITY}{CDF}highest-density: hdi(x, 3/4) ≈ {span}"
    return checked(RISING + "hdi(x, 3/4)", script, name="hdi(x, 3/4)", decimal=span)


# Each error: the producer, what it gets wrong, and the number and rule of the step that must be named.
ERRORS = [
    (definition, {"prior": "3*x**2", "integrand": "3*x**3", "value": "3/4"}, 1, "definition"),
    (definition, {"prior": "x", "integrand": "x**2", "value": "1/3"}, 1, "definition"),
    (definition, {"integrand": "2*x**3", "value": "1/2"}, 2, "definition"),
    (definition, {"top": "2", "value": "16/3"}, 2, "definition"),
    (algebra, {"integrand": "2*x**3", "value": "1/2"}, 3, "algebra"),
    (algebra, {"integrand": "x**2", "value": "1/3"}, 3, "algebra"),
    (algebra, {"top": "1/2", "value": "1/12"}, 3, "algebra"),
    (antiderivative, {"found": "x**4/4", "value": "1/2"}, 3, "antiderivative"),
    (antiderivative, {"found": "x**3/2", "value": "1"}, 3, "antiderivative"),
    (antiderivative, {"top": "2", "value": "16/3"}, 3, "antiderivative"),
    (antiderivative, {"value": "1/3"}, 4, "evaluation"),
    (power_rule, {"value": "1/2"}, 3, "evaluation"),
    (linearity, {"second": "Integral(x - x**3, (x, 0, 1))", "value": "1/2"}, 3, "linearity"),
    (linearity, {"second": "2*Integral(x - x**2, (x, 0, 1))", "value": "1/3"}, 3, "linearity"),
    (linearity, {"second": "Integral(x - x**2, (x, 0, 2))", "value": "7/3"}, 3, "linearity"),
    (identity, {"cited": "beta_integral(x, 2, 1)", "found": "2*beta(2, 1)", "value": "1"}, 3, "identity"),
    (identity, {"found": "2/beta(3, 1)", "value": "6"}, 3, "identity"),
    (identity, {"cited": "incomplete_beta(x, 3, 1, 0, 1, 0, 1/2)", "found": "1/12", "value": "1/12"}, 3, "identity"),
    (identity_with_condition, {"power": 3, "a": -1, "value": "(-2)"}, 3, "identity"),
    (divergence, {"value": "-oo"}, 3, "divergence"),
    (divergence_of_finite, None, 3, "divergence"),
    (enclosure, {"decimal": "0.6666"}, 4, "enclosure"),
    (enclosure, {"decimal": "6.667"}, 4, "enclosure"),
    (enclosure, {"relation": "="}, 4, "enclosure"),
    (quadrature, {"decimal": "0.6668"}, 3, "enclosure"),
    (derivative, {"slope": "6*x**3"}, 4, "derivative"),
    (derivative, {"slope": "4*x**2"}, 4, "derivative"),
    (proportion, {"kernel": "x**2"}, 4, "proportion"),
    (proportion, {"kernel": "x**2", "variables": "z"}, 4, "proportion"),
    (inequality, {"top": 2}, 4, "inequality"),
    (inequality, {"claim": "x*(1 - x) is> 1/8"}, 4, "inequality"),
    (inequality, {"claim": "Abs(x - 1/2) is< 1/2"}, 4, "inequality"),
    (family, {"law": "Beta(3, 1)"}, 3, "family"),
    (family, {"law": "Beta(2, -1)"}, 3, "family"),
    (family, {"law": "Uniform(0, 1/(2*x))"}, 3, "family"),
    (mode, {"value": "2/3"}, 3, "mode"),
    (mode, {"value": "Listing(0, 1)"}, 3, "mode"),
    (quantile, {"value": "1/2"}, 4, "quantile"),
    (quantile, {"value": "-sqrt(1/2)"}, 4, "quantile"),
    (quantile, {"value": "-sqrt(1/2)", "within": "-1; 0"}, 4, "quantile"),
    (quantile, {"value": "Root(t**2 - 1/4, t, 0, 1)"}, 4, "quantile"),
    (highest_density, {"span": "Span(0.2500, 1)"}, 5, "highest-density"),
    (highest_density, {"span": "Span(0, 0.8660)"}, 5, "highest-density"),
]
THEOREM_RULES = (Rule.PARTS, Rule.INDUCTION, Rule.LEMMA)


@pytest.mark.parametrize(("producer", "error", "number", "rule"), ERRORS)
def test_the_step_that_errs_is_named(producer, error, number, rule):
    with pytest.raises(StepRefuted, match=rf"^Step {number} \({rule}\) is wrong"):
        producer(**(error or {}))


@pytest.mark.parametrize("producer", dict.fromkeys(producer for producer, error, *_ in ERRORS if error))
def test_the_same_producer_passes_without_its_error(producer):
    assert producer().status in (Verdict.PROVED, Verdict.ENCLOSED)


def test_every_rule_has_an_error():
    of_elimination = Rule.FACTORISATION, Rule.ELIMINATE, Rule.TABLE, Rule.REDUCTION  # each engine's folder has theirs
    elsewhere = *THEOREM_RULES, *of_elimination, Rule.GAUSSIAN, Rule.HIERARCHY
    assert {*(Rule(rule) for *_, rule in ERRORS), *elsewhere} == set(Rule)


@pytest.mark.parametrize("rule", THEOREM_RULES)
def test_a_constant_slipped_into_the_theorem_is_named(rule):
    derivation = sb.prove().checked.derivation
    index = next(index for index, step in enumerate(derivation.steps) if step.rule is rule)
    two, steps = sympy.S(2), list(derivation.steps)
    steps[index] = steps[index]._replace(after=mul(two, steps[index].after))
    steps[index + 1 :] = [s._replace(before=mul(two, s.before), after=mul(two, s.after)) for s in steps[index + 1 :]]
    with pytest.raises(StepRefuted, match=rf"^Step {index + 1} \({rule}\)"):
        check(replace(derivation, outline=(Unshown(tuple(steps)),)))


@pytest.mark.parametrize(
    ("module", "name", "slip", "rule"),
    [
        (graph, "likelihood", lambda found: found._replace(value=found.value**2), "definition"),
        (stages, "accumulated", lambda value: value * 2, "algebra"),
    ],
)
def test_a_fault_planted_in_the_real_solver_is_named(monkeypatch, module, name, slip, rule):
    """The fault stays in place while the checker runs. `make faults` does the same for many more."""
    model = parse_model("h ~ Beta(1/2, 1/2)\ny ~ Bernoulli(h)\nobserve y = [1: 30, 0: 20]\nask evidence()")
    right, decimal = getattr(module, name), solve(model).derivation.answers[0].decimal
    monkeypatch.setattr(module, name, lambda *arguments: slip(right(*arguments)))
    wrong = solve(model).derivation
    assert wrong.answers[0].decimal != decimal
    with pytest.raises(StepRefuted, match=rf"^Step \d+ \({rule}\)"):
        check(wrong)


@pytest.mark.parametrize("slip", [(1, 0), (0, -1)])
def test_a_long_run_that_miscounts_from_some_toss_on_is_named_there(slip):
    derivation = sb.coin("HHT" * 25, steps="all").checked.derivation
    outline = list(derivation.outline)
    places = [index for index, block in enumerate(outline) if type(block) is Working and block.instance][10:]
    first_bad = len(list(steps_of(outline[: places[0]])))
    for place in places:
        right = outline[place].instance
        wrong = Instance(right.pattern, tuple(map(operator.add, right.parameters, slip)), right.stage, right.stop)
        outline[place] = replace(outline[place], steps=wrong.steps, instance=wrong)
    with pytest.raises(StepRefuted, match=rf"^Step {first_bad + 1} .*another prior"):
        check(replace(derivation, outline=tuple(outline)))


def test_no_definition_or_integration_can_be_dropped():
    derivation = sb.coin("HT", ask="mean(h)").checked.derivation
    needed = [i for i, step in enumerate(derivation.steps) if step.rule in (Rule.DEFINITION, Rule.ANTIDERIVATIVE)]
    assert len(needed) > 8
    for index in needed:
        steps = derivation.steps[:index] + derivation.steps[index + 1 :]
        with pytest.raises(StepRefuted):
            check(replace(derivation, outline=(Unshown(steps),)))


@pytest.mark.parametrize("fields", [("exact",), ("decimal",), ("exact", "decimal"), ("name", "exact", "decimal")])
def test_swapped_answers_are_refused(fields):
    derivation = sb.coin("HHT", ask=["mean(h)", "P(h > 1/2)"]).checked.derivation
    posterior, one, other = derivation.answers
    swapped = [replace(a, **{key: getattr(b, key) for key in fields}) for a, b in ((one, other), (other, one))]
    with pytest.raises(StepRefuted, match="stated answer"):
        check(replace(derivation, answers=(posterior, *swapped)))


def test_a_finite_sum_that_a_step_relies_on_is_named():
    script = f"{MEAN}evaluation: . = 2/3\nalgebra: mean(x)*uppergamma(2, 1) = 4*exp(-1)/3"
    assert mean_of_x(script, "2/3").identities == ("the incomplete Gamma function as a finite sum",)
