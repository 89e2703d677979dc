"""Matrices are set as matrices in every format, and a band is drawn about its line."""

import io
import shutil
import zipfile

import pytest
from sympy import S, Symbol

from symbayes.api.document import Document
from symbayes.steps.charts import BandChart
from symbayes.steps.derivation import Checked, Derivation
from symbayes.steps.display import Matrix
from symbayes.steps.nodes import Word, node, power, vector
from symbayes.steps.outline import Paragraph, Statement, Statements

MATRIX = node(Matrix, vector((S(8), S(36))), vector((S(-1), S.Half)), vector((S(0), S(204))))
BAND = BandChart(("x",), ("y",), (0.0, 1.0), ("fit", (1, 2)), (("band", (0, 1), (2, 3)),), ("seen", (0.5,), (1.4,)))


def page(matrix=MATRIX):
    stated = Statements((Statement(power(Symbol("X"), Word("T")), "=", matrix),))
    return Document(Checked(Derivation("M", None, (stated, Paragraph(("Inline ", matrix)))), ()), lambda: [BAND])


def test_text_has_a_line_for_each_row():
    lines = page().text().splitlines()
    assert lines[3:6] == ["         ⎡  8   36 ⎤", "    Xᵀ = ⎢ −1  1/2 ⎥", "         ⎣  0  204 ⎦"]
    assert lines[7] == "Inline [8, 36; −1, 1/2; 0, 204]"


def test_a_matrix_too_wide_for_the_page_is_broken_into_lines():
    wide = node(Matrix, *[vector([S(10**12)] * 12)] * 2)
    assert max(map(len, page(wide).text().splitlines())) <= 96


def test_tex_formats_have_a_bmatrix():
    assert r"\begin{bmatrix} {8} & {36} \\ {-1} & {1/2}" in page().latex()
    assert page().markdown().count("bmatrix}") == 2  # a paragraph has no line for a row to end


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_word_and_html_have_their_own_matrices(tmp_path):
    for name in ("m.docx", "m.html"):
        page().save(tmp_path / name)
    word = zipfile.ZipFile(io.BytesIO((tmp_path / "m.docx").read_bytes())).read("word/document.xml")
    assert word.count(b"<m:mr>") == 6
    assert "<mtable" in (tmp_path / "m.html").read_text()


def test_a_pdf_compiles_with_a_matrix_and_a_band(tmp_path):
    page().save(tmp_path / "m.pdf")
    assert (tmp_path / "m.pdf").read_bytes().startswith(b"%PDF")


def test_a_band_is_drawn_between_its_curves():
    ax = page().plot()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["fit", "band", "seen"]
    assert {tuple(point) for point in ax.collections[0].get_paths()[0].vertices} == {(0, 0), (1, 1), (0, 2), (1, 3)}
