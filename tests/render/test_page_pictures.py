"""The pictures on a page: which there are, how large, and the files beside a LaTeX document."""

import io
import os
import re
import zipfile
from fractions import Fraction

import pytest
from PIL import Image
from sympy import S

import symbayes as sb
from symbayes.cli.app import exit_code
from symbayes.render.illustrations import illustrations
from symbayes.render.plots.trees import TreeLayout
from symbayes.steps import nodes as n
from symbayes.steps.charts import TreeChart
from symbayes.steps.outline import Paragraph, Table, Working
from tests.render.samples import chain, document, lesson
from tests.render.test_real_plots import solved
from tests.render.typesetters import compiled_text, pdf_text, run

DISEASE = "ill ~ Bernoulli(0.02); pos ~ Bernoulli(if ill = 1 then 0.9 else 0.05); observe pos = 1; ask P(ill = 1)"
TRICK_COIN = 'c ~ Table("fair": 1, "trick": 1); y ~ Bernoulli(if c = "trick" then 1 else 1/2); observe y = [1, 1]'
CHILDREN = "a ~ Bernoulli(1/2); b ~ Bernoulli(1/2); ask P(a + b = 2 | a + b > 0)"
DICE = "n ~ Table(4: 2, 8: 1, 12: 1); y ~ DiscreteUniform(1, n); observe y >= 5; ask P(n = 12)"
THREE = "a ~ Beta(2, 5); b ~ Gamma(2, rate=1); c ~ Poisson(4); ask mean(a); ask P(b > 1); ask interval(c, 0.9)"


def tree(model):
    return next((TreeLayout(chart) for chart in solved(model).page.charts() if isinstance(chart, TreeChart)), None)


@pytest.mark.parametrize(
    ("model", "leaves"),
    [
        (DISEASE, ["0.02 × 0.9 = 0.018", "0.02 × 0.1 = 0.002", "0.98 × 0.05 = 0.049", "0.98 × 0.95 = 0.931"]),
        (TRICK_COIN, ["1/2 × 1/4 = 1/8", "1/2 × 3/4 = 3/8", "1/2 × 1 = 1/2"]),
        (
            "a ~ Bernoulli(10%); b ~ Bernoulli(if a = 1 then 1/3 else 1); observe b = 0",
            ["0.1 × 2/3 = 1/15", "0.1 × 1/3 = 1/30", "0.9 × 1 = 9/10"],
        ),
        (
            "p ~ Table(0.2: 1, 1: 1); y ~ Bernoulli(p); observe y = 1",
            ["0.5 × 0.2 = 0.1", "0.5 × 0.8 = 0.4", "0.5 × 1 = 0.5"],
        ),
    ],
)
def test_a_tree_writes_numbers_as_the_model_does(model, leaves):
    assert [" = ".join(product) for product in tree(model).products] == leaves


@pytest.mark.parametrize("model", [DISEASE, CHILDREN, DICE, f'{TRICK_COIN}; ask P(c = "fair")'])
def test_the_leaves_picked_out_give_the_checked_answer(model):
    layout = tree(model)
    leaves = [(path[-1], Fraction(text)) for path, (_, text) in zip(layout.paths, layout.products, strict=True)]
    assert sum(chance for _, chance in leaves) == 1
    asked, given = (sum(p for leaf, p in leaves if getattr(leaf, mark)) for mark in ("is_asked", "is_given"))
    assert asked / given == solved(model).answers[0].exact


@pytest.mark.parametrize(
    ("model", "count"),
    [
        (DISEASE, 1),
        (THREE, 1),
        ("p ~ Table(0.4: 1, 0.5: 2, 0.6: 1); y ~ Binomial(80, p); observe y = 47", 0),
        ("m ~ Table(1: 1, 2: 1); y ~ Normal(m, sd=1); observe y = 1", 0),
        ("m ~ Table(1: 1, 2: 1); y ~ Poisson(m); observe y = 1", 0),
        ("n ~ DiscreteUniform(1, 4); ask mean(n)", 0),
        ("n ~ DiscreteUniform(1, 30); y ~ DiscreteUniform(1, n); observe y = 3", 1),
    ],
)
def test_a_page_has_a_small_picture_only_where_it_beats_a_table(model, count):
    solution = solved(model)
    pictures = illustrations(solution.page, "png")
    assert len(pictures) == count and (tree(model) is None) == (model != DISEASE)
    for content, width in pictures:
        image = Image.open(io.BytesIO(content))
        assert width <= 6.3 and 2.54 * width * image.height / image.width < 5.5
    assert solution._picture("svg")


def test_latex_shows_its_pictures_and_compiles_without_them(need_program, tmp_path):
    solved('c ~ Table("$a_%{": 1, "b": 1); y ~ Bernoulli(if c = "b" then 1 else 1/2); observe y = 1').save(
        tmp_path / "50% {a}#.tex"
    )
    page = (tmp_path / "50% {a}#.tex").rename(tmp_path / "page.tex")
    assert "agrees with the data" in compiled_text(page, need_program)
    assert "$a_%{" in pdf_text(tmp_path / "50-a-plot.pdf", need_program)
    (tmp_path / "50-a-plot.pdf").unlink()
    assert "agrees with the data" not in compiled_text(page, need_program)


def test_a_picture_replaces_only_its_own_earlier_self(tmp_path):
    coin, own = sb.coin("HHT"), tmp_path / "a-b-plot-4.pdf"
    coin.save(tmp_path / "a b.tex")
    coin.save_plot(tmp_path / "a-b-plot-2.pdf")
    (tmp_path / "a-b-plot-3.pdf").symlink_to(tmp_path / "absent")
    others = {path: path.read_bytes() for path in tmp_path.iterdir() if path.exists()}
    coin.save(tmp_path / "a-b.tex")
    first = own.read_bytes()
    sb.coin("TT").save(tmp_path / "a-b.tex")
    assert own.read_bytes() != first and own.name in (tmp_path / "a-b.tex").read_text("utf-8")
    assert {path: path.read_bytes() for path in others} == others and len(os.listdir(tmp_path)) == 6


def test_the_plot_option_keeps_its_file(tmp_path):
    assert exit_code(["coin", "HT", "-o", str(tmp_path / "a.tex"), "--plot", str(tmp_path / "a-plot.pdf")]) == 0
    assert sorted(os.listdir(tmp_path)) == ["a-plot-2.pdf", "a-plot.pdf", "a.tex"]


ENDINGS = {
    "working": Working(chain(n.named("Z"), n.Label("final"))),
    "table": Table((("a",),), ((("final",),),)),
    "paragraph": Paragraph(("final",)),
    "plot": Paragraph(("words",)),
}


@pytest.mark.parametrize("suffix", [".pdf", ".tex"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_the_closing_line_never_has_a_page_to_itself(ending, suffix, need_program, tmp_path):
    def last_page(lines):
        blocks = Working(chain(n.named("Y"), S.One)), *[Paragraph(("line",))] * lines, ENDINGS[ending]
        path = tmp_path / f"page{suffix}"
        document(*blocks, charts=lesson().page.charts() if ending == "plot" else ()).save(path)
        if suffix == ".tex":
            compiled_text(path, need_program)
        pages = run(need_program("pdftotext"), "-bbox", path.with_suffix(".pdf"), "-").split("<page ")[1:]
        return len(pages), pages[-1]

    fits, spills = 8, 40
    while spills - fits > 1:  # finds the shortest page that spills over
        middle = (fits + spills) // 2
        fits, spills = (middle, spills) if last_page(middle)[0] == 1 else (fits, middle)
    count, text = last_page(spills)
    height = float(re.search(r'yMin="([\d.]+)"[^>]*>Checked', text)[1])
    assert count == 2 and (height > 200 if ending == "plot" else "final" in text)


def test_word_keeps_the_picture_with_the_closing_line(need_program, tmp_path):
    need_program("pandoc")
    lesson().save(tmp_path / "page.docx")
    paragraphs = re.findall(rb"<w:p>.*?</w:p>", zipfile.ZipFile(tmp_path / "page.docx").read("word/document.xml"), re.S)
    assert b"<w:drawing>" in paragraphs[-2] and b"keepNext" in paragraphs[-2]


def test_a_tree_forks_in_the_order_of_the_model():
    tests = "P(D) = 0.1\nP(A | D) = 0.9\nP(A | not D) = 0.2\nP(B | D) = 0.8\nP(B | not D) = 0.1\n"
    (chart,) = [
        c
        for c in solved(tests + "observe A\nask P(B)\nobserve not B\nask P(D)").page.charts()
        if isinstance(c, TreeChart)
    ]
    assert [str(level.variable) for level in chart.levels] == ["D", "A", "B"]
