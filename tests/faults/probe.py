"""Prints the solver's answers to a model, and then what `derive` and the crosscheck make of it, as JSON.

Run it as `python -m tests.faults.probe MODEL STEPS [--crosscheck]`.
"""

import json
import sys
from pathlib import Path

import symbayes as sb
from symbayes.api.solution import read_model
from symbayes.errors import CheckFailed, InputError
from symbayes.notation import write_exact
from symbayes.saved.second_opinion import crosscheck
from symbayes.solver.parts.solve import solve_model

_DIGITS = 12


def probe(text: str, steps: str, wants_crosscheck: bool) -> tuple[str, str, str]:
    """The answers as the solver alone gives them, the verdict on them, and its reason."""
    model = read_model(text)
    try:
        stated = solve_model(model, steps, _DIGITS).derivation.answers
    except InputError as error:
        return "", "no answer", error.message
    forms = ([part for part in (a.exact, a.decimal, a.family) if part is not None] for a in stated)
    answers = "; ".join(" = ".join(dict.fromkeys(map(write_exact, parts))) for parts in forms)
    try:
        checked = sb.derive(text, steps=steps, digits=_DIGITS, working="full").checked
    except CheckFailed as error:
        return answers, "refuted", str(error).splitlines()[0]
    if wants_crosscheck and (found := crosscheck(checked.derivation).disagreement):
        rule = checked.derivation.steps[found.position].rule
        return answers, "refuted by the crosscheck", f"Step {found.position + 1} ({rule}): {found.words}."
    return answers, checked.status.value, ""


if __name__ == "__main__":
    assert Path(sb.__file__).parents[1].samefile("."), "another copy of the package was imported"
    found = probe(sys.argv[1].replace("; ", "\n"), sys.argv[2], "--crosscheck" in sys.argv)
    print(json.dumps(dict(zip(("answers", "verdict", "why"), found, strict=True))))
