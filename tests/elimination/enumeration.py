"""Small networks at random, and their answers by listing every outcome in fractions."""

from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from hypothesis import strategies as st

import symbayes as sb
from symbayes.api.answers import to_python
from symbayes.language.parsing import parse_model
from symbayes.solver.elimination.route import Outline
from symbayes.solver.elimination.solve import eliminate
from symbayes.verdicts import check


class Node(NamedTuple):
    """The values are 1 to `size`. `rows` has whole weights that add up to 20, for each case of the parents."""

    size: int
    parents: tuple[int, ...]
    rows: dict[tuple[int, ...], tuple[int, ...]]


@st.composite
def networks(draw, most=6):
    nodes = []
    for index in range(draw(st.integers(2, most))):
        size = draw(st.integers(1, 3) if index == 1 else st.integers(2, 3))
        parents = tuple(draw(st.lists(st.integers(0, index - 1), max_size=3, unique=True))) if index else ()
        rows = {}
        for case in product(*(range(1, nodes[parent].size + 1) for parent in parents)):
            cuts = sorted(draw(st.lists(st.integers(0, 20), min_size=size - 1, max_size=size - 1)))
            rows[case] = tuple(b - a for a, b in zip([0, *cuts], [*cuts, 20], strict=True))
        nodes.append(Node(size, parents, rows))
    return nodes


def outcomes(nodes):
    """Each assignment of values, with its probability."""
    for values in product(*(range(1, node.size + 1) for node in nodes)):
        weights = (
            node.rows[tuple(values[p] for p in node.parents)][v - 1] for node, v in zip(nodes, values, strict=True)
        )
        yield values, Fraction(prod(weights), 20 ** len(nodes))


def distribution(weighted, subject, given=lambda values: True):
    """That of a function of the values. It is empty if what is given is impossible."""
    found = {}
    for values, chance in weighted:
        if chance and given(values):
            found[subject(values)] = found.get(subject(values), 0) + chance
    total = sum(found.values())
    return {value: found[value] / total for value in sorted(found)}


def as_bif(nodes):
    """The network as a file has it, with children first and rows in reverse. Value k is the state sk."""
    lines = ["network test { }"]
    for index, node in reversed(list(enumerate(nodes))):
        states = ", ".join(f"s{k}" for k in range(1, node.size + 1))
        lines.append(f"variable x{index} {{ type discrete [ {node.size} ] {{ {states} }}; }}")
        given = " | " + ", ".join(f"x{parent}" for parent in node.parents) if node.parents else ""
        lines.append(f"probability ( x{index}{given} ) {{")
        for case, row in reversed(node.rows.items()):
            key = f"({', '.join(f's{k}' for k in case)})" if case else "table"
            lines.append(f"  {key} {', '.join(str(weight / 20) for weight in row)};")
        lines.append("}")
    return "\n".join(lines)


def inline(bif):
    return "network {\n" + "".join(f" {line}\n" for line in bif.splitlines()) + "}\n"


def as_model(nodes):
    """The network in the model language, with numbers for values."""
    lines = []
    for index, node in enumerate(nodes):
        laws = [f"Categorical([{', '.join(f'{weight}/20' for weight in row)}])" for row in node.rows.values()]
        cases = [" and ".join(f"x{p} = {k}" for p, k in zip(node.parents, case, strict=True)) for case in node.rows]
        choices = "".join(f"if {case} then {law} else " for case, law in zip(cases[:-1], laws, strict=False))
        lines.append(f"x{index} ~ {choices}{laws[-1]}\n")
    return "".join(lines)


def eliminated(text, digits=15, working="short"):
    """The checked derivation by elimination, whichever route the model would take."""
    return check(eliminate(Outline(parse_model(text)), digits, working, "auto").derivation)


def exact_answers(text):
    checked = eliminated(text)
    assert checked.status.value in ("proved", "enclosed")
    return [to_python(answer.exact) for answer in checked.derivation.answers]


def verified(solution, tmp_path):
    solution.save(tmp_path / "saved.json")
    return sb.verify(tmp_path / "saved.json")
