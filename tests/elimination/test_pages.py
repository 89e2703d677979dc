"""The pages of networks, chains, sums and switchpoints, against working done by hand or by listing every outcome."""

import json
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import prod

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Rational

import symbayes as sb
from symbayes.render.illustrations import illustrations
from symbayes.render.plots.graphs import GraphLayout
from symbayes.steps.charts import Diagram, TimeChart
from symbayes.steps.nodes import Listing, Rounded, node
from symbayes.steps.outline import Table, Unshown
from symbayes.steps.step import Role, Rule
from symbayes.verdicts import StepRefuted, check
from tests.elimination.enumeration import as_bif, eliminated, inline, networks, outcomes, verified
from tests.elimination.test_enumeration import SWITCHPOINT

LAWN = (
    inline("""
variable sky { type discrete [ 2 ] { Asy/Patchy, a39_0 }; }
variable rain { type discrete [ 2 ] { >=7.5, $<b>#5 }; }
variable wet { type discrete [ 2 ] { yes, no }; }
variable slip { type discrete [ 2 ] { yes, no }; }
probability ( sky ) { table 0.4, 0.6; }
probability ( rain | sky ) { (Asy/Patchy) 0.8, 0.2; (a39_0) 0.1, 0.9; }
probability ( wet | rain ) { (>=7.5) 0.9, 0.1; ($<b>#5) 0.2, 0.8; }
probability ( slip | wet ) { (yes) 0.3, 0.7; (no) 0.01, 0.99; }
""")
    + 'observe wet = "yes"\nask P(rain = ">=7.5")\n'
)
DICE = "d[i] ~ DiscreteUniform(1, 6) for i in 1..5\n"


def umbrellas(seen):
    return f"""
        rain[1] ~ Bernoulli(1/2)
        rain[t] ~ Bernoulli(if rain[t-1] = 1 then 0.7 else 0.3) for t in 2..{len(seen)}
        seen[t] ~ Bernoulli(if rain[t] = 1 then 0.9 else 0.2) for t in 1..{len(seen)}
        observe seen = {seen}
    """


CHAIN = umbrellas([1, 1, 0, 1, 1])
PAGES = {
    # 0.38 × 0.9 = 0.342, and 0.62 × 0.2 = 0.124.
    "a network": (
        LAWN,
        ["rain depends on sky", "depend on slip", "P(wet = yes | rain)", "0.4 · 0.8 + 0.6 · 0.1 = 0.38", "0.342/0.466"],
    ),
    "filtering": (CHAIN + "ask P(rain[5] = 1)", ["0.9(0.1 · 0.3 + 0.45 · 0.7) = 0.3105", "0.8834", "0.1907", "0.8673"]),
    "smoothing": (CHAIN + "ask P(rain[3] = 1)", ["β₄(1) = 0.3 · 0.2 + 0.7 · 0.9 = 0.69", "α₃ β₃", "0.3075"]),
    "a path": (CHAIN + "ask mode(rain)", ["0.9 max(0.1 · 0.3, 0.45 · 0.7) = 0.2835", "(1, 1, 0, 1, 1)", "rain₃ is 0"]),
    "counts": (DICE + "ask P(sum(d) = 17)", ["convolution", "1 3 6 10 15 21", "780/7776 = 65/648"]),
    "one term": (DICE + "ask P(d[3] = 6 | sum(d) = 17)", ["ways to finish", "(104/7776)/(780/7776) = 2/15"]),
    # Up to s = 7 the counts total 21, and from there 4.
    "a switchpoint": (SWITCHPOINT + "ask mode(s)", ["Γ(a)/b^a", "Γ(22)/8²² · Γ(6)/10⁶", "7 22 8 6 10"]),
    "many hypotheses": (
        f"n ~ Table({', '.join(f'{n}: 1' for n in range(1, 401))})\n"
        "y ~ DiscreteUniform(1, n)\nobserve y = 60\nask mode(n)",
        ["400 rows", "Prior Likelihood Product", "60 1/400 1/60"],
    ),
}


def flat(document):
    return " ".join(document.text().split())


@pytest.mark.parametrize(("model", "pieces"), PAGES.values(), ids=PAGES)
def test_a_page_has_its_working_in_order(model, pieces):
    text = flat(sb.derive(model))
    for piece in pieces:
        assert piece in text
        text = text[text.index(piece) :]


@pytest.mark.parametrize("model", [model for model, _ in PAGES.values()], ids=PAGES)
def test_every_level_has_the_same_answer_and_is_verified(model, tmp_path):
    short, bare = sb.derive(model), sb.derive(model, working="none")
    assert bare.answers[0].exact == short.answers[0].exact == short.full().answers[0].exact
    assert len(bare.text()) < len(short.text()) / 2
    assert short.full().text() == sb.derive(model, working="full").text()
    assert verified(short, tmp_path).status == "proved"


def test_a_full_page_works_out_every_entry():
    assert "0.4 · 0.2 + 0.6 · 0.9 = 0.62" in flat(sb.derive(LAWN).full())
    assert "α₃(0) = 0.8(0.041 · 0.7 + 0.3105 · 0.3) = 0.09748" in flat(sb.derive(CHAIN + "ask P(rain[3] = 1)").full())


def test_fractions_are_kept_when_asked_for():
    text = flat(sb.derive(CHAIN + "ask P(rain[3] = 1)", numbers="fractions"))
    assert "621/2000" in text and "0.3105" not in text


def quoting(step):
    return step.rule is Rule.ENCLOSURE and step.quantity is not None and step.quantity.role is Role.MESSAGE


@pytest.mark.parametrize(
    "model",
    [
        LAWN,
        SWITCHPOINT + "ask mode(s)",
        "z[1] ~ Bernoulli(0.5)\nz[t] ~ Bernoulli((1 + z[t-1])/3) for t in 2..8\ny[t] ~ N(z[t], 1) for t in 1..8\n"
        "observe y = [0, 1, 2, 0, 1, 1, 0, 3]\nask P(z[7] = 1)",
    ],
    ids=["exact", "kernels", "balls"],
)
def test_a_wrong_quoted_number_is_refuted(model):
    derivation = eliminated(model, digits=4).derivation
    kinds = {step.before.head: index for index, step in enumerate(derivation.steps) if quoting(step)}
    assert len(kinds) >= 4
    for index in kinds.values():
        step = derivation.steps[index]
        first, *rest = step.after.args
        for numbers in ([Rounded("0.1234"), *rest], [Rational(1, 97), *rest], [first, *rest, first]):
            steps = (*derivation.steps[:index], step._replace(after=node(Listing, *numbers)))
            with pytest.raises(StepRefuted, match=f"Step {index + 1} "):
                check(replace(derivation, outline=(Unshown(steps),)))


@settings(max_examples=25)
@given(networks(most=5), st.data())
def test_the_last_table_has_the_weights_of_every_outcome(nodes, data):
    seen = data.draw(st.integers(1, nodes[-1].size))
    weights = [
        sum(chance for values, chance in outcomes(nodes) if (values[0], values[-1]) == (own, seen))
        for own in range(1, nodes[0].size + 1)
    ]
    assume(any(weights))
    text = inline(as_bif(nodes)) + f'observe x{len(nodes) - 1} = "s{seen}"\nask posterior(x0)'
    table = [b for b in sb.derive(text, numbers="fractions").checked.derivation.outline if type(b) is Table][-1]
    assert [row[-2][0] for row in table.rows] == [Rational(weight) for weight in weights]


def test_the_plot_of_a_chain_has_each_smoothed_probability():
    seen = [1, 1, 0, 1, 1]

    def chance(path):
        moves = (0.7 if a == b else 0.3 for a, b in pairwise(path))
        wet = (0.9 if state else 0.2 for state in path)
        return prod(moves) * prod(p if y else 1 - p for p, y in zip(wet, seen, strict=True))

    paths = {path: chance(path) for path in product((0, 1), repeat=5)}
    (chart,) = sb.derive(CHAIN + "ask mode(rain)").page.charts()
    assert type(chart) is TimeChart and chart.band[1] == (1, 2, 4, 5)
    smoothed = [sum(p for path, p in paths.items() if path[t]) / sum(paths.values()) for t in range(5)]
    assert chart.series[0][1] == pytest.approx(smoothed)
    assert chart.series[1][1][0] == pytest.approx(float(Fraction(9, 11)))


def test_a_long_chain_keeps_its_ends_and_the_step_that_is_asked_about():
    solution = sb.derive(umbrellas([1, 1, 0] * 100) + "ask P(rain[150] = 1)")
    forward = next(block for block in solution.checked.derivation.outline if type(block) is Table)
    assert [row[0][0] for row in forward.rows if row[0][0].is_Integer] == [1, 2, 3, 4, 149, 150, 299, 300]


def test_states_that_are_typed_one_by_one_keep_their_numbers():
    later = "".join(f"s{t} ~ Bernoulli(if s{t - 1} = 1 then 0.8 else 0.3)\n" for t in (1, 2, 3))
    seen = "y ~ Bernoulli(if s3 = 1 then 0.9 else 0.2)\nobserve y = 1\nask P(s1 = 1)"
    assert "s₁ α₁ β₁" in flat(sb.derive("s0 ~ Bernoulli(0.7)\n" + later + seen))


def diagram_of(solution):
    return next(block for block in solution.checked.derivation.outline if type(block) is Diagram)


def test_the_graph_marks_each_variable_and_stands_before_the_working(tmp_path):
    solution = sb.derive(LAWN)
    assert [(each.label[0].name, each.role, each.parents) for each in diagram_of(solution).nodes] == [
        ("sky", "hidden", ()),
        ("rain", "asked", (0,)),
        ("wet", "observed", (1,)),
        ("slip", "dropped", (2,)),
    ]
    solution.save(tmp_path / "lawn.tex")
    written = (tmp_path / "lawn.tex").read_text()
    assert written.index("We observe") < written.index(r"\includegraphics") < written.index("joint probability")
    assert r"a39\_0" in written and "$<b>" not in written


def test_a_notebook_attaches_each_picture_to_its_own_cell(tmp_path):
    sb.derive(CHAIN + "ask P(rain[3] = 1)").save(tmp_path / "chain.ipynb")
    cells = [cell for cell in json.loads((tmp_path / "chain.ipynb").read_text())["cells"] if "attachments" in cell]
    assert [list(cell["attachments"]) for cell in cells] == [["plot-1.png"], ["plot-2.png"]]


def test_a_large_network_has_a_short_page_and_a_small_picture():
    lines = [f"variable v{n} {{ type discrete [ 2 ] {{ a, b }}; }}" for n in range(300)]
    lines += ["probability ( v0 ) { table 0.3, 0.7; }"]
    lines += [f"probability ( v{n} | v{(n - 1) // 3} ) {{ (a) 0.9, 0.1; (b) 0.4, 0.6; }}" for n in range(1, 300)]
    seen = "".join(f'observe v{n} = "a"\n' for n in range(120, 300, 2))
    solution = sb.derive(inline("\n".join(lines)) + seen + 'ask P(v5 = "a")')
    assert len(solution.text().splitlines()) < 80
    assert "22 of 300" in diagram_of(solution).note and len(illustrations(solution.page, "svg")) == 1


@settings(max_examples=25)
@given(networks(most=7))
def test_arrows_point_down_and_no_boxes_overlap(nodes):
    assume(len(nodes) > 2 and any(each.parents for each in nodes))
    layout = GraphLayout(diagram_of(sb.derive(inline(as_bif(nodes)))))
    assert len(layout.arrows) == sum(len(each.parents) for each in nodes)
    assert all([v.layer - arrow[0].layer for v in arrow] == list(range(len(arrow))) for arrow in layout.arrows)
    everything = {vertex for arrow in layout.arrows for vertex in arrow} | set(layout.nodes)
    for a, b in combinations(everything, 2):
        assert a.layer != b.layer or abs(a.x - b.x) > (a.width + b.width) / 2


def test_a_factor_with_many_states_has_a_grid_of_its_own():
    network = inline("""
        variable die { type discrete [4] { a, b, c, d }; }
        variable call { type discrete [2] { low, high }; }
        variable heard { type discrete [2] { low, high }; }
        probability (die) { table 0.1, 0.2, 0.3, 0.4; }
        probability (call | die) { (a) 0.9, 0.1; (b) 0.8, 0.2; (c) 0.3, 0.7; (d) 0.05, 0.95; }
        probability (heard | call) { (low) 0.6, 0.4; (high) 0.25, 0.75; }
    """)
    text = sb.derive(network + 'observe heard = "low"\nask P(die = "a")').text()
    rows = [line.split() for line in text.splitlines()]
    assert ["call", "die", "=", "a", "b", "c", "d"] in rows and ["high", "0.1", "0.2", "0.7", "0.95"] in rows
