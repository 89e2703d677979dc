"""Published problems. Each `ask` line carries its answer: `# = exact` or `# ~ digits`."""

import json
import re
from pathlib import Path

import pytest
import sympy

import symbayes as sb

MODELS = sorted(Path(__file__).with_name("models").glob("*.bayes"))
SYMBOLS = {name: sympy.Symbol(name, positive=True) for name in ("theta", "a", "b", "x")}


def flat(digits):
    return [number for part in digits for number in flat(part)] if isinstance(digits, list) else [float(digits)]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_the_published_answers(path):
    solution = sb.derive(path, digits=15)
    expected = re.findall(r"^ask .*# ([=~]) (.*)$", path.read_text(encoding="utf-8"), re.M)
    assert solution.status in ("proved", "enclosed")
    for answer, (kind, text) in zip(json.loads(solution.json())["answers"], expected, strict=True):
        if kind == "~":
            assert flat(answer["decimal"]) == pytest.approx(flat(json.loads(text)), rel=1e-11, abs=0)
        else:
            found, wanted = (sympy.sympify(side, SYMBOLS) for side in (answer["exact"], text))
            assert found == wanted or sympy.simplify(found - wanted) == 0
