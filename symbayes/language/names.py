"""The language's own names, and advice for names that it does not know."""

from sympy import Abs, Max, Min, beta, binomial, exp, factorial, gamma, log, oo, pi

from symbayes.language.grammar import LAW_NAMES
from symbayes.language.scope import Scope, nearest
from symbayes.steps.nodes import Label, Phi

CONSTANTS = {"pi": pi, "oo": oo}
FUNCTIONS = {
    "sqrt": (None, "x"),
    "exp": (exp, "x"),
    "log": (log, "x"),
    "Phi": (Phi, "z"),
    "abs": (Abs, "x"),
    "gamma": (gamma, "x"),
    "factorial": (factorial, "n"),
    "choose": (binomial, "n, k"),
    "B": (beta, "a, b"),
    "min": (Min, "a, b, ..."),
    "max": (Max, "a, b, ..."),
}
"""Each function's node and its arguments. A square root is a power."""

SYNONYMS = {"π": "pi", "ln": "log", "Γ": "gamma", "Φ": "Phi"}
QUESTIONS = {
    "posterior": ("x",),
    "mean": ("f",),
    "variance": ("f",),
    "sd": ("f",),
    "mode": ("x",),
    "median": ("f",),
    "quantile": ("f", "p"),
    "interval": ("x", "mass"),
    "hdi": ("x", "mass"),
    "P": ("event",),
    "odds": ("event",),
    "density": ("x", "at"),
    "evidence": (),
    "bayes_factor": ("event",),
    "covariance": ("f", "g"),
    "correlation": ("f", "g"),
    "entropy": ("x",),
    "solve": ("equation", "symbol"),
    "best": ("decision", "gain"),
    "value_of_information": ("x", "gain"),
    "full_conditional": ("x",),
    "normal_approximation": ("x",),
}
"""Each question's arguments: `x` is a variable, and `f` and `g` are formulas in variables."""

_ADVICE = {
    **dict.fromkeys(("inf", "infinity", "infty"), "Infinity is written oo."),
    **dict.fromkeys(("true", "yes", "heads", "h"), "For heads or a success, write 1."),
    **dict.fromkeys(("false", "no", "tails", "t"), "For tails or a failure, write 0."),
}
_CALL_ADVICE = {
    "gamma": "The gamma function is gamma(x).",
    "beta": "The Beta function is B(a, b).",
    **dict.fromkeys(("binomial", "binom", "comb", "ncr"), "The binomial coefficient is choose(n, k)."),
    "c": "A list is written [a, b], and the binomial coefficient is choose(n, k).",
    **dict.fromkeys(("sin", "cos", "tan"), f"There is no trigonometry. The functions are {', '.join(FUNCTIONS)}."),
    **dict.fromkeys(("phi", "φ", "pnorm"), "The standard normal CDF is Phi(z). Its density is exp(-z^2/2)/sqrt(2pi)."),
    "logit": "Write log(p/(1 - p)).",
    **dict.fromkeys(("logistic", "sigmoid", "expit", "invlogit", "inv_logit", "plogis"), "Write 1/(1 + exp(-x))."),
    "log10": "Write log(x)/log(10).",
    "log2": "Write log(x)/log(2).",
}


def unknown_name(name: str, scope: Scope, called: bool = False) -> str:
    """The message for a name that is not declared, with the likeliest way to mend it."""
    folded = name.casefold()
    if name in scope.declared_on:
        return (
            f"{name} is used before line {scope.declared_on[name]} has declared it. Declare each name before its use."
        )
    if called and name in scope.meanings:
        return f"{name} is a value, not a function. Write decimals with a point, and a product as {name}*(...)."
    if name in FUNCTIONS:
        return f"{name} is a function: write {name}({FUNCTIONS[name][1]}). To use it as a name, declare it first."
    if called and (folded in LAW_NAMES or name == "N"):
        advice = _CALL_ADVICE.get(folded, "To combine distributions, write Mixture(A: weight, B: weight).")
        return f"A distribution cannot stand in a formula. Declare a variable first: x ~ {name}(...). {advice}"
    if called and name in QUESTIONS:
        return f"The question {name}(...) cannot stand here. Questions go on ask lines."
    return f"Unknown name {name[:60]}. {_advice(name, scope, called)}"


def _advice(name: str, scope: Scope, called: bool) -> str:
    if any(support.labelled and Label(name) in (support.values or ()) for support in scope.supports.values()):
        return f'A label needs double quotes: "{name}".'
    if name not in ("h", "t") and (advice := (_CALL_ADVICE if called else _ADVICE).get(name.casefold())):
        return advice
    for cut in range(1, min(len(name), 30)):
        if name[:cut] in scope.meanings and (name[cut:] in scope.meanings or name[cut:] in (*FUNCTIONS, "e")):
            return f"For a product, write {name[:cut]}*{name[cut:]}."
    if match := nearest(name, [*(FUNCTIONS if called else ()), *scope.meanings]):
        return f"Did you mean {match}?"
    if called and len(name) > 1:
        return f"The functions are {', '.join(FUNCTIONS)}."
    if not scope.declared_on:
        return f"Use only {', '.join(list(scope.meanings)[:20]) or 'numbers'} here."
    return f"Declare it first, with {name[:60]} ~ DISTRIBUTION, {name[:60]} = FORMULA or assume {name[:60]} > 0."
