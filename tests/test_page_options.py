"""The level of working, the form of numbers and the title: through Python, the command line and the magic."""

import json

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from markdown_it import MarkdownIt

import symbayes as sb
from symbayes.api import solution as solving
from symbayes.cli.app import exit_code
from tests.render.typesetters import compiled_text

UPDATE = "h ~ Beta(3, 3)\ny ~ Binomial(40, h)\nobserve y = 30\n"
MODEL = UPDATE + "ask mean(h)\n"
CLAIMED = UPDATE + "claim mean(h) = 3/4\n"
TEMPLATE = "vary k in [30]\n" + MODEL.replace("30", "k")
SCREENING = "d ~ Bernoulli({})\nt ~ Bernoulli(if d = 1 then {} else {})\nobserve t = 1\nask P(d = 1)\n"
IN_DECIMALS, IN_FRACTIONS = SCREENING.format(0.02, 0.9, 0.05), SCREENING.format("1/50", "9/10", "1/20")
LEVELS = ("short", "full", "none")
MARKUP = r"50% of $x_1$ & \input{a} #2 <b>*so*</b> [a](b) `c`"


def level_of(page):
    """Only the full working integrates a Beta kernel, and only the bare answers have no proportion either."""
    return "full" if "∫" in page else "short" if "∝" in page else "none"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"model": MODEL, "claimed": CLAIMED, "template": TEMPLATE, "screening": IN_DECIMALS}.items():
        (tmp_path / f"{name}.bayes").write_text(text, "utf-8")
    return lambda line: (exit_code(line.split()), *capsys.readouterr())


@pytest.fixture
def magic():
    shell = InteractiveShell.instance()
    shell.run_line_magic("reload_ext", "symbayes")
    yield lambda line, cell: shell.run_cell_magic("bayes", line, cell)
    InteractiveShell.clear_instance()


CALLS = {
    "derive": (lambda **options: sb.derive(MODEL, **options), "short"),
    "check": (lambda **options: sb.check(CLAIMED, **options), "short"),
    "exercises": (lambda **options: sb.exercises(TEMPLATE, 1, **options)[0].key, "short"),
    "coin": (lambda **options: sb.coin("HHT", **options), "full"),
    "simulate": (lambda **options: sb.simulate(3, **options), "full"),
}
COMMANDS = {"derive model.bayes": "short", "check claimed.bayes": "short", "coin HHT": "full", "simulate": "full"}


@pytest.mark.parametrize(("call", "default"), CALLS.values(), ids=CALLS)
def test_python_takes_each_level(call, default):
    assert level_of(call().text()) == default
    assert tuple(level_of(call(working=level).text()) for level in LEVELS) == LEVELS


@pytest.mark.parametrize(("command", "default"), COMMANDS.items())
def test_a_command_takes_each_level(command, default, run):
    assert level_of(run(f"{command} -f text")[1]) == default
    assert tuple(level_of(run(f"{command} -f text --working {level}")[1]) for level in LEVELS) == LEVELS


@pytest.mark.parametrize(("option", "level"), [("", "short"), ("--working full", "full"), ("--working none", "none")])
def test_a_written_key_takes_each_level(option, level, run, tmp_path):
    assert run(f"exercises template.bayes --variants 1 -f text --out set {option}")[0] == 0
    (key,) = (tmp_path / "set").glob("key*")
    assert level_of(key.read_text("utf-8")) == level and "33/46" in key.read_text("utf-8")


def test_the_magic_takes_each_level(magic):
    assert level_of(magic("", MODEL).text()) == "short"
    assert tuple(level_of(magic(f"--working {level}", MODEL).text()) for level in LEVELS) == LEVELS


def test_priors_are_compared_at_each_level():
    pages = [sb.compare_priors("HHT", priors=["Beta(1, 1)", "Beta(2, 8)"], working=level).text() for level in LEVELS]
    assert tuple(map(level_of, pages)) == LEVELS
    assert all("Beta(3, 2)" in page and "Beta(4, 9)" in page for page in pages)


def test_further_questions_and_tosses_keep_the_level():
    assert level_of(sb.coin("HH", working="short").update("T").text()) == "short"
    assert [level_of(sb.derive(MODEL, working=level).ask("mean(h)").text()) for level in LEVELS] == list(LEVELS)


def test_no_working_leaves_the_model_and_the_checked_answers():
    solution = sb.derive(MODEL, working="none")
    assert all(words in solution.text() for words in ("Beta(3, 3)", "30", "33/46", "Checked by symbayes"))
    assert "3 + 30" not in solution.text() and solution.status == "proved"


@pytest.mark.parametrize("option", ["working", "numbers"])
@pytest.mark.parametrize("value", ["brief", "Short", None, True, ["full"]], ids=str)
@pytest.mark.parametrize("name", CALLS)
def test_python_refuses_a_bad_value(name, option, value):
    choices = {"working": "short, full or none", "numbers": "auto, fractions or decimals"}[option]
    with pytest.raises(sb.InputError) as refusal:
        CALLS[name][0](**{option: value})
    assert str(refusal.value) == f"{option} must be {choices}, not {value!r}."


@pytest.mark.parametrize(("option", "choice"), [("--working", "short"), ("--numbers", "fractions")])
def test_the_commands_and_the_magic_refuse_a_bad_value(option, choice, run, magic):
    for command in (*COMMANDS, "exercises template.bayes"):
        code, out, err = run(f"{command} {option} brief")
        assert (code, out) == (2, "") and "brief" in err and choice in err
    with pytest.raises(UsageError, match=f"brief.*{choice}"):
        magic(f"{option} brief", MODEL)


@pytest.mark.parametrize("working", ["short", "full"])
@pytest.mark.parametrize(
    ("model", "numbers", "has_decimals"),
    [
        (IN_DECIMALS, "auto", True),
        (IN_FRACTIONS, "auto", False),
        (IN_DECIMALS, "fractions", False),
        (IN_FRACTIONS, "decimals", True),
    ],
)
def test_numbers_are_written_as_asked(model, numbers, has_decimals, working):
    solution = sb.derive(model, numbers=numbers, working=working)
    assert ("0.98" in solution.text(), "49/50" in solution.text()) == (has_decimals, not has_decimals)
    assert json.loads(solution.json())["answers"][0]["exact"] == "18/67"


def test_the_command_and_the_magic_take_the_form_of_numbers(run, magic):
    assert "49/50" not in run("derive screening.bayes -f text")[1]
    assert "49/50" in run("derive screening.bayes -f text --numbers fractions")[1]
    assert "0.98" in magic("--numbers decimals", IN_FRACTIONS).text()


@pytest.mark.parametrize("working", LEVELS)
def test_the_full_working_is_had_without_solving_again(working, monkeypatch):
    solution, expected = sb.derive(MODEL, working=working), sb.derive(MODEL, working="full", steps="none")
    for name in ("solve_model", "check"):
        monkeypatch.setattr(solving, name, lambda *_, name=name, **__: pytest.fail(f"It called {name}."))
    full = solution.titled("Mine").full()
    page, _, _ = full.text().partition("Checked by")
    assert page == expected.titled("Mine").text().partition("Checked by")[0]
    assert (full.steps, full.status) == (solution.steps, "proved")
    assert level_of(solution.text()) == working


@pytest.mark.parametrize("working", LEVELS)
@pytest.mark.parametrize("name", ["derive", "check", "coin", "simulate"])
def test_a_saved_derivation_verifies_at_each_level(name, working, tmp_path):
    result = CALLS[name][0](working=working)
    for document in (result, result.full()):
        document.save(tmp_path / "saved.json")
        assert exit_code(["verify", str(tmp_path / "saved.json"), "--crosscheck"]) == 0


def test_the_short_pages_own_lines_are_saved_and_checked(tmp_path):
    saved = json.loads(sb.derive(MODEL).json())
    (step, *_) = (step for step in saved["steps"] if "3 + 30" in step["after"])
    step["after"] = step["after"].replace("3 + 30", "3 + 31")
    (tmp_path / "saved.json").write_text(json.dumps(saved), "utf-8")
    assert exit_code(["verify", str(tmp_path / "saved.json")]) == 1


def test_a_default_title_says_what_the_problem_is():
    assert all(word in sb.derive(MODEL).page.title for word in ("Beta", "binomial"))
    assert "Bayes" in sb.derive(IN_DECIMALS).page.title


@pytest.mark.parametrize("working", LEVELS)
def test_a_model_names_its_page(working):
    title = 'title "Which coin?"  # a comment\n'
    for result in (sb.derive(title + MODEL, working=working), sb.check(CLAIMED + title, working=working)):
        assert result.text().startswith("Which coin?\n") and result.full().text().startswith("Which coin?\n")


def test_the_option_outranks_the_statement(run, magic, tmp_path):
    (tmp_path / "model.bayes").write_text(f'title "Theirs"\n{MODEL}')
    assert run("derive model.bayes -f text")[1].startswith("Theirs\n")
    assert run("derive model.bayes -f text --title Mine")[1].startswith("Mine\n")
    assert magic("", f'title "Theirs"\n{MODEL}').page.title == "Theirs"


@pytest.mark.parametrize(
    ("lines", "words"),
    [('title "A"\ntitle "B"', "already has a title"), ("title Which die", 'title "Which die?"'), ("title", "title")],
)
def test_a_bad_title_is_refused(lines, words):
    with pytest.raises(sb.InputError) as refusal:
        sb.derive(f"{lines}\n{MODEL}")
    assert words in str(refusal.value)


def test_a_template_names_its_sheets_and_keys():
    titled = f'title "Quiz 2"\n{TEMPLATE}'
    variants = (sb.exercises(TEMPLATE, 1), sb.exercises(titled, 1), sb.exercises(titled, 1, title="Resit"))
    for (variant,), title in zip(variants, ("Exercise", "Quiz 2", "Resit"), strict=True):
        assert variant.sheet.page.title == f"{title}, variant 1"
        assert variant.key.page.title == f"{title}, key to variant 1"


def test_title_is_still_a_name():
    assert str(sb.derive("title ~ Beta(2, 3)\nask mean(title)").answers[0].exact) == "2/5"


@pytest.fixture(scope="module")
def marked_up():
    return sb.derive(f'title "{MARKUP}"\n{MODEL}')


def test_a_title_stays_text_in_markdown(marked_up):
    heading = MarkdownIt("commonmark").parse(marked_up.markdown())[1].children
    assert "".join(token.content for token in heading if token.type == "text") == MARKUP
    assert {token.content for token in heading if token.type != "text"} <= {"<span>", "</span>"}


def test_a_title_stays_text_in_latex(marked_up, tmp_path, need_program):
    marked_up.save(tmp_path / "page.tex")
    page = "".join(compiled_text(tmp_path / "page.tex", need_program).split())
    assert all(piece in page for piece in ("50%of$x", r"&\input{a}#2<b>*so*</b>"))


def test_a_title_stays_text_in_html(marked_up, tmp_path, need_program):
    need_program("pandoc")
    marked_up.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "&lt;b&gt;*so*&lt;/b&gt;" in page and "<b>" not in page and 'href="b"' not in page


def test_a_title_survives_saving_and_verifying(marked_up, tmp_path):
    marked_up.save(tmp_path / "page.json")
    assert json.loads((tmp_path / "page.json").read_text("utf-8"))["title"] == MARKUP
    assert marked_up.text().startswith(MARKUP)
    assert exit_code(["verify", str(tmp_path / "page.json")]) == 0
