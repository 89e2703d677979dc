"""Input past a limit is refused by the real command, in a process whose memory and processor time are capped."""

import re
from pathlib import Path

import pytest

from symbayes import limits
from tests.past_limits import PAST_A_LIMIT, REFUSE_NOTHING, run

DECLARED = {name: value for name, value in vars(limits).items() if name.isupper()}


def test_every_limit_has_a_case():
    assert {name.split()[0] for name in PAST_A_LIMIT} == DECLARED.keys() - REFUSE_NOTHING


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name, tmp_path):
    case = PAST_A_LIMIT[name]
    value = case.lowered or DECLARED[name.split()[0]]
    done = run(name, value + 1, tmp_path)
    assert done.returncode == case.status, done.stderr[:500]
    assert "NOT accepted" in done.stdout if case.status == 1 else done.stdout == ""
    assert (case.words or f"limit of {value:,}") in done.stderr, done.stderr[:500]
    assert len(done.stderr) < 1000 and "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir() if path.stem != "input"] == []


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = {name: row for row in page.splitlines() for name in re.findall(r"\| `([A-Z_]+)` \|$", row)}
    assert rows.keys() == DECLARED.keys()
    for name, value in DECLARED.items():
        assert re.search(rf"(?<![\d,]){value:,}(?!,?\d)", rows[name]), name
