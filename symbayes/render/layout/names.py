"""How names are set: `theta` as θ, `p1` as p₁, `xbar` as x̄, `rate` as an italic word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import Box

_SPELT = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi
chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
GREEK = dict(zip(_SPELT.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True))

_NUMBERED = re.compile(r"(.*[^\d_])_?([0-9]+)")
_LAM = re.compile(r"^lam(?![a-z])")
_LETTERED = re.compile(f"^({'|'.join(GREEK)})([A-Z])$")


@lru_cache(maxsize=1024)
def symbol_box(name: str) -> Box:
    name = boxes.printable(unicodedata.normalize("NFKC", name))
    head, _, index = name.partition("_")
    if index and len(GREEK.get(head, head)) == 1:
        return boxes.script(symbol_box(head), boxes.joined(map(_index_box, index.split("_"))))
    if numbered := _NUMBERED.fullmatch(name):
        return boxes.script(_plain_box(numbered[1]), boxes.number(numbered[2]))
    return _plain_box(name)


def short_spellings(names: Collection[str]) -> dict[str, str]:
    """`lambda` for `lam` and `mu_A` for `muA`, unless another of the names would then look the same."""
    spelt = {name: _LETTERED.sub(r"\1_\2", _LAM.sub("lambda", name)) for name in names}
    looks = Counter(repr(symbol_box(new)) for new in spelt.values()) if set(spelt.values()) != set(names) else {}
    return {name: new for name, new in spelt.items() if new != name and looks.get(repr(symbol_box(new))) == 1}


def _plain_box(name: str) -> Box:
    name = GREEK.get(name, name)
    if name.endswith("bar") and len(under := GREEK.get(name[:-3], name[:-3])) == 1 and under.isalpha():
        return boxes.letter(under + boxes.MACRON)
    return boxes.letter(name) if len(name) == 1 and name.isalpha() else boxes.name(name)


def _index_box(index: str) -> Box:
    return boxes.number(index) if index.isascii() and index.isdigit() else _plain_box(index)


_SPELLINGS = {"mean": "E", "variance": "Var", "bayes_factor": "BF", "hdi": "HDI"}


@lru_cache(maxsize=256)
def head_box(head: str) -> Box:
    """The name of a quantity: a letter is italic, a word upright."""
    if head in _SPELLINGS:
        return boxes.word(_SPELLINGS[head])
    if len(GREEK.get(head, head)) == 1:
        return symbol_box(head)
    return boxes.word(head) if head.isascii() and head.isalpha() else boxes.label(head.replace("_", " "))
