"""Network files as they are written in the wild, and the errors for those that are wrong."""

import json
import re

import pytest

import symbayes as sb
from symbayes.language.bif import read_bif
from symbayes.language.parsing import parse_model
from symbayes.language.source import model_text
from tests.elimination.enumeration import verified

LAWN = """network lawn {
}
variable wet {
  type discrete [ 2 ] { yes, no };
}
variable rain {
  type discrete [ 3 ] { <5, 5-12, 12+ };
}
variable hose {
  type discrete [ 2 ] { on, off };
}
probability ( wet | rain, hose ) {
  (<5, on) 0.9, 0.1;
  (5-12, on) 0.95, 0.05;
  (12+, on) 1.0, 0.0;
  (<5, off) 0.0, 1.0;
  (5-12, off) 0.6, 0.4;
  (12+, off) 1.0, 0.0;
}
probability ( rain ) {
  table 0.7, 0.2, 0.1;
}
probability ( hose ) {
  table 0.25, 0.75;
}
"""
ROWS = re.search(r"  \(<5, on\).*?(?=})", LAWN, re.DOTALL)[0]
ASKING = 'network "lawn.bif"\nobserve wet = "yes"\nask P(rain = "<5")\n'


@pytest.fixture
def derive(tmp_path):
    def solved(bif=LAWN, model=ASKING, encoding="utf-8", **options):
        (tmp_path / "lawn.bif").write_bytes(bif.encode(encoding))
        (tmp_path / "model.bayes").write_text(model)
        return sb.derive(tmp_path / "model.bayes", **options)

    return solved


@pytest.mark.parametrize(
    "bif",
    [
        LAWN,
        "\ufeff" + LAWN.replace("\n", "\r\n"),
        " ".join(LAWN.split()),
        LAWN.replace("0.95, 0.05", "9.5e-01, 5E-2").replace("0.25", ".25"),
        "// made by hand\n"
        + LAWN.replace("table 0.25", "/* a { guess; }\n*/ table 0.25").replace("0.4;", "0.4; // ok"),
        LAWN.replace("{ yes, no };", '{ yes, no };\n  property "position = (7, 8); {}" ;'),
        LAWN.replace("lawn {", '"A lawn" { property see http://example.org ;'),
        LAWN.replace("  (12+, on) 1.0, 0.0;\n", "").replace("(12+, off)", "default"),
        LAWN.replace(ROWS, "table 0.9 0 0.95 0.6 1 1  0.1 1 0.05 0.4 0 0;"),
        LAWN.replace("wet | rain, hose", '"wet" "rain" "hose"').replace("{ on, off }", '{ "on" "off" }'),
    ],
)
def test_every_spelling_of_a_network_gives_one_answer(derive, bif):
    assert str(derive(bif).answers[0].exact) == "63/158"


def test_parents_come_before_their_children():
    assert [node.name for node in read_bif(LAWN, "lawn.bif")] == ["rain", "hose", "wet"]


def test_a_row_that_misses_one_by_rounding_is_normalised_and_the_page_says_so(derive):
    solution = derive(LAWN.replace("0.7, 0.2, 0.1", "0.3333333, 0.3333333, 0.3333333"), 'network "lawn.bif"')
    assert solution.posteriors["rain"].family == 'Table("<5": 1/3, "5-12": 1/3, "12+": 1/3)'
    assert "miss 1 by rounding" in " ".join(solution.text().split())
    assert "rounding" not in derive().text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.6, 0.4", "0.6, 0.3", "line 17: The row of wet for rain = 5-12, hose = off adds up to 0.9,"),
        ("0.6, 0.4", "0.6012, 0.3912", "adds up to 0.9924"),
        ("0.6, 0.4", "0, 0", "adds up to 0,"),
        ("0.6, 0.4", "1.2, -0.2", "cannot be -0.2"),
        ("0.6, 0.4", "0,6, 0,4", "has 4 numbers, but wet has 2 states"),
        ("0.6, 0.4", "nan, 0.4", "line 17: A probability must be a finite number"),
        ("0.6, 0.4;", "0.6, 0.4", "line 17: This row names"),
        ("  (5-12, off) 0.6, 0.4;\n", "", "The row of wet for rain = 5-12, hose = off is missing"),
        ("(5-12, off)", "(5-12, on)", "hose = on is given twice"),
        ("(5-12, off)", "(off, 5-12)", "rain has no state off"),
        ("[ 3 ]", "[ 4 ]", "rain is to have 4 different states, but lists 3"),
        ("type discrete [ 3 ] { <5, 5-12, 12+ }", "type continuous", "Only discrete variables are read"),
        ("variable hose", "variable rain", "rain is declared twice"),
        ("( hose )", "( tap )", "names tap, which is not a variable"),
        ("( hose ) {\n  table 0.25, 0.75;", "( hose | wet ) { default 0.5, 0.5;", "a cycle: hose -> wet -> hose"),
        ("probability ( hose ) {\n  table 0.25, 0.75;\n}", "", "line 9: hose has no probability block"),
        ("0.75;\n}", "0.75;", "line 23: Cannot read the block"),
        ("table 0.25, 0.75", "table 0.25", "has 1 numbers, but needs 2"),
        (LAWN, '<?xml version="1.0"?><BIF></BIF>', "line 1: Cannot read the block"),
        (LAWN, "", "declares no variable"),
    ],
)
def test_a_wrong_file_is_refused_by_its_line_and_cause(derive, old, new, message):
    with pytest.raises(sb.InputError, match=f"lawn.bif.*{re.escape(message)}"):
        derive(LAWN.replace(old, new))


def test_names_that_a_model_cannot_type_are_respelt(derive, tmp_path):
    bif = LAWN.replace("hose", "garden-hose").replace("rain", "if").replace("{ yes, no }", "{ #1 (é), no way }")
    solution = derive(bif, 'network "lawn.bif"\nobserve wet = "#1 (é)"\nask P(garden_hose = "on" and if_ = "<5")')
    assert str(solution.answers[0].exact) == "63/158"
    assert verified(solution, tmp_path).status == "proved"
    with pytest.raises(sb.InputError, match=r"garden-hose, which a model spells garden_hose, has a name that is taken"):
        derive(bif, 'garden_hose = 1\nnetwork "lawn.bif"')


def test_a_model_may_build_on_a_network(derive):
    model = 'network "lawn.bif"\nslugs ~ Binomial(2, if wet = "yes" then 1/2 else 0)\nask P(hose = "on" | slugs = 2)'
    assert str(derive(model=model).answers[0].exact) == "46/79"


def test_a_saved_network_holds_its_tables_and_reads_no_file(derive, tmp_path):
    solution = derive()
    assert parse_model(model_text(solution.model), saved=True) == solution.model
    (tmp_path / "lawn.bif").unlink()
    assert verified(solution, tmp_path).status == "proved"
    (tmp_path / "lawn.bif").write_text(LAWN)
    data = json.loads(solution.json())
    data["problem"]["model"] = ASKING.replace("lawn.bif", (tmp_path / "lawn.bif").as_posix())
    (tmp_path / "saved.json").write_text(json.dumps(data))
    with pytest.raises(sb.InputError, match="may not read another file"):
        sb.verify(tmp_path / "saved.json")


def test_a_missing_file_and_a_slip_in_a_state_are_named(derive):
    with pytest.raises(sb.InputError, match=r"line 1: Cannot read .*lorn.bif"):
        derive(model='network "lorn.bif"')
    with pytest.raises(sb.InputError, match=r'wet is never "Yes"\. Did you mean "yes"'):
        derive(model=ASKING.replace("yes", "Yes"))
    with pytest.raises(sb.InputError, match=r'network "asia\.bif"'):
        derive(model="network lawn")


@pytest.mark.parametrize("seen", ['wet != "no"', 'not wet = "no"', 'wet = "yes"'])
def test_a_leaf_may_be_observed_by_what_it_is_not(derive, seen):
    assert str(derive(model=ASKING.replace('wet = "yes"', seen)).answers[0].exact) == "63/158"
