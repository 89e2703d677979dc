"""What `symbayes check` prints, saves and exits with."""

import json

import pytest

import symbayes as sb
from symbayes.cli.app import exit_code
from tests.render.typesetters import compiled_text
from tests.teaching.models import COIN, DIE, NORMAL, POSITIVE

MIXED = f"{COIN}\nclaim P(h > 1/2) = 69%\nclaim mean(h) = 2/3\nclaim evidence() = 1/12\nask mode(h)"


@pytest.fixture
def run(tmp_path, capsys):
    def command(text, *options):
        (tmp_path / "answers.bayes").write_text(text, "utf-8")
        return exit_code(["check", str(tmp_path / "answers.bayes"), *options]), *capsys.readouterr()

    return command


def test_json_has_the_claims_and_can_be_verified(run, tmp_path):
    saved = tmp_path / "report.json"
    assert run(MIXED, "-o", str(saved))[0] == 1
    claims = json.loads(saved.read_text())["claims"]
    assert [(claim["verdict"], claim["correct"]["exact"], claim["mistake"]) for claim in claims] == [
        ("rounded", "11/16", None),
        ("wrong", "3/5", "Beta(H, T) for Beta(H+1, T+1)"),
        ("right", "1/12", None),
    ]
    assert exit_code(["verify", str(saved)]) == 0


def test_python_gives_the_same_json(run):
    assert json.loads(sb.check(MIXED).json())["claims"] == json.loads(run(MIXED, "-f", "json")[1])["claims"]


def test_only_a_wrong_claim_exits_1(run):
    undecided = "claim mean(h) = 3/5 + sqrt(5 + 2 sqrt(6)) - sqrt(2) - sqrt(3)"
    assert run(f"{COIN}\nclaim mean(h) = 60%\nclaim mode(h) = 0.67\n{undecided}")[0] == 0


def test_no_claim_is_an_error(run):
    code, out, err = run(COIN)
    assert (code, out) == (2, "")
    assert "no claim" in err


@pytest.mark.parametrize("name", ["text", "markdown", "latex"])
def test_verdicts_come_first_and_working_only_for_wrong_claims(run, name):
    page = run(MIXED, "-f", name, "--working", "full")[1]
    places = [page.index(words) for words in ("Verdicts", "is wrong. The", "Likely mistake", "The model", "A mean")]
    assert places == sorted(places)
    assert "A probability" not in page


def test_the_short_working_is_also_only_for_wrong_claims(run):
    page = run(MIXED, "-f", "text")[1]
    verdicts, _, working = page.partition("∝")
    assert all(words in verdicts for words in ("Verdicts", "mean of h is", "Likely mistake"))
    assert "Beta(3, 2)" in working and "3/5" in working
    assert "11/16" not in working and "1/12" not in working and "mode" not in working


@pytest.mark.parametrize(("working", "sign"), [("full", "The model"), ("short", "∝")])
def test_right_claims_need_no_working(working, sign):
    right, wrong = (sb.check(f"{COIN}\nclaim mean(h) = {value}", working=working).text() for value in ("3/5", "1/5"))
    assert sign not in right and sign in wrong


def test_working_that_a_wrong_answer_rests_on_is_shown():
    page = sb.check(f"{COIN}\nclaim mean(h) = 3/5\nclaim variance(h) = 1/5\nclaim mode(h) = 2/3", working="full").text()
    assert "A mean" in page
    assert "The mode:" not in page


def test_the_right_value_has_as_many_digits_as_the_claim():
    assert "0.6666667" in sb.check(f"{COIN}\nclaim mode(h) = 0.6666668").text()


def test_a_chain_is_told_which_form_is_wrong():
    page = " ".join(sb.check(f"{COIN}\nclaim P(h > 1/2) = 5/16 = 0.69").text().split())
    assert "Of the forms that the claim joins, 5/16 is wrong. Likely mistake: the complement." in page


def test_a_claim_stays_text_in_latex(tmp_path, need_program):
    model = POSITIVE.replace("ill", r"\bad{$_%")
    sb.check(model + '\nclaim mode(s) = "\\bad{$_%"\nclaim evidence() = 5%').save(tmp_path / "report.tex")
    assert r"\bad{$_%" in compiled_text(tmp_path / "report.tex", need_program)


LONG = "r ~ Gamma(3, rate=2)\ny ~ Poisson(r)\nobserve y = [2, 0, 3, 1, 4]\nnew ~ Poisson(r)"  # Gamma(13, rate=7)


@pytest.mark.parametrize(
    ("model", "claim", "numbers", "sentence"),
    [
        (COIN, "mode(h) = 1/9", "auto", "The posterior mode of h is 2/3 ≈ 0.6667."),
        (COIN, "mode(h) = 1/9", "decimals", "The posterior mode of h is about 0.6667."),
        (COIN, "P(h > 1/2) = 1/9", "auto", "P(h > 1/2 | y) is 11/16 = 0.6875."),
        (POSITIVE, "evidence() = 1/9", "auto", "The evidence P(t) is 0.0585."),
        (POSITIVE, "evidence() = 1/9", "fractions", "is 117/2000 = 0.0585."),
        (LONG, "P(new = 0) = 1/9", "auto", "is (7/8)¹³ ≈ 0.1762."),
        (LONG, "P(new = 1) = 1/9", "auto", "is about 0.2864."),
        (NORMAL, "interval(m, 0.95) = [1, 2]", "auto", "95% posterior interval for m is about [75.40, 88.45]."),
        (NORMAL, "posterior(m) = Normal(0, sd=1)", "auto", "≈ N(81.92, 3.328²)."),
        (NORMAL, "posterior(m) = Normal(81.9232, sd=1)", "decimals", "is about N(81.9231, 3.32820²)."),
        (DIE, "posterior(n) = [1, 0, 0]", "auto", "is 6/13 ≈ 0.4615 for n = 4, 4/13 ≈ 0.3077 for n = 6 and"),
        (DIE, "interval(n, 0.9) = [4, 6]", "auto", "is [4, 8]."),
    ],
)
def test_the_right_answer_is_written_as_a_page_would(model, claim, numbers, sentence):
    page = sb.check(f"{model}\nclaim {claim}", numbers=numbers, working="none").text()
    assert sentence in " ".join(page.split())
    assert "Working" not in page


def test_an_answer_too_long_for_a_sentence_is_below_even_with_no_working():
    page = sb.check(
        "n ~ DiscreteUniform(1, 900)\ny ~ DiscreteUniform(1, n)\nobserve y = 60\nclaim posterior(n) = 1", working="none"
    ).text()
    assert "The right answer is below." in page and "Working" in page


def test_the_checker_sees_the_rounding_of_a_law(tmp_path):
    report = sb.check(f"{NORMAL}\nclaim posterior(m) = Normal(0, sd=1)", digits=7, working="full")
    assert "3.328201" in {str(step.after) for step in report.steps}
    for document in (report, report.full()):
        document.save(tmp_path / "report.json")
        assert exit_code(["verify", str(tmp_path / "report.json")]) == 0
