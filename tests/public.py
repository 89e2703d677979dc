"""A walk over the whole Python interface, which finds the members of each result for itself."""

import inspect
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import symbayes as sb
import symbayes.sklearn

MODEL = "r ~ Gamma(3, rate=5)\ny ~ Poisson(2 r)\nobserve y = 3\nask median(r)\n"
TEMPLATE = "vary k in 0..3\nh ~ Beta(1, 1)\ny ~ Binomial(3, h)\nobserve y = k\nask mean(h)\n"
DAYS = {"sky": ["sun", "rain"] * 3, "heat": [-1.5, 1.5, 0.5, -3.0, 3.0, 1.0], "play": ["yes"] * 3 + ["no"] * 3}
X, Y = np.array([[1, 0], [3, 1], [0, 2], [4, 6]]), [0, 0, 1, 1]
SPECIAL = ("__repr__", "__str__", "__float__", "__bool__", "__hash__", "__eq__", "_repr_markdown_", "_sympy_")
# Plain records of the inner layers, which an object of the interface only hands over.
RECORDS = ("symbayes.steps", "symbayes.model", "symbayes.solver", "symbayes.render")


def entries(folder: Path):
    """For each name that the package exports, the calls that start from it."""

    def saved():
        sb.coin("HT").save(folder / "coin.json")
        return folder / "coin.json"

    (folder / "model.bayes").write_text(MODEL)
    calls = {
        "Beta": lambda: sb.Beta("a", 0.5),
        "Point": lambda: sb.Point(0.5),
        "NaiveBayes": lambda: sb.NaiveBayes().fit(DAYS, "play"),
        "check": lambda: sb.check(MODEL + "claim median(r) = 0.9"),
        "coin": lambda: sb.coin(iter("HHT"), prior=sb.h, ask="sd(h)"),
        "compare_priors": lambda: sb.compare_priors("H", priors=["Beta(1, 1)", "2h"]),
        "derive": lambda: sb.derive(folder / "model.bayes"),
        "exercises": lambda: [sb.exercises(TEMPLATE, 1), sb.exercises(DAYS, 1, target="play")],
        "prove": lambda: sb.prove(),
        "simulate": lambda: sb.simulate(2),
        "verify": lambda: sb.verify(saved()),
    }
    for name in symbayes.sklearn.__all__:
        calls[name] = lambda name=name: getattr(symbayes.sklearn, name)().fit(X, Y)
    calls["explain"] = lambda: symbayes.sklearn.explain(symbayes.sklearn.MultinomialNB().fit(X, Y), X[0])
    return calls


def arguments(owner, name, folder: Path):
    """For each call to make of a method. One that needs arguments and is not known here fails the walk."""
    if isinstance(owner, sb.NaiveBayes):
        row = {"sky": "sun", "heat": 1}
        known = {"fit": (DAYS, "play"), "evaluate": (DAYS,), "explain": (row,), "predict": ([row],)}
        known |= {"predict_proba": ([row],), "save": (folder / "nb.json",), "load": (folder / "nb.json",)}
    elif hasattr(owner, "partial_fit"):
        known = {"fit": (X, Y), "partial_fit": (X, Y), "score": (X, Y), "explain": (X[0],)}
        known |= {name: (X,)} if name.startswith("predict") else {}
    else:
        known = {"ask": ("evidence()",), "quantile": (0.3,), "titled": ("A title",), "update": ("T",)}
        known |= {"save": (folder / ("set" if hasattr(owner, "csv") else "page.json"),), "revealed": (0.5, 1)}
        known |= {"save_plot": (folder / "plot.svg",), "__eq__": (1,)}
    return known.get(name, ())


def members(owner):
    """The public names that symbayes gives an object, with the special methods that show or convert it."""
    ours = [kind for kind in type(owner).__mro__ if kind.__module__.startswith("symbayes.")]
    names = {name for space in (owner, *ours) for name in getattr(space, "__dict__", ())}
    shown = (name for name in names if name in SPECIAL or not name.startswith(("_", "set_")))
    return sorted(shown, key=lambda name: (name == "load", name))


def walk(value, folder: Path, seen: set):
    """Uses each member of `value` and of all that it leads to, once for each definition, and yields its name."""
    kind = type(value)
    if isinstance(value, Mapping | list | tuple):
        for item in list(value.values() if isinstance(value, Mapping) else value):
            yield from walk(item, folder, seen)
    if not kind.__module__.startswith("symbayes.") or kind.__module__.startswith(RECORDS):
        return
    for name in members(value):
        is_drawn = name in ("plot", "save_plot")  # slow, and alike for every result
        if (key := (name, inspect.getattr_static(kind, name, None) if is_drawn else kind)) in seen:
            continue
        seen.add(key)
        try:
            found = getattr(value, name)
            if inspect.ismethod(found) and found.__code__.co_filename != "<string>":  # not made by dataclass
                found = found(*arguments(value, name, folder))
        except (sb.InputError, AttributeError) as refusal:
            found = str(refusal)
        yield f"{kind.__name__}.{name}"
        yield from walk(found, folder, seen)
