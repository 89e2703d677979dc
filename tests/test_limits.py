"""Input past a limit is refused by the real command, in a process whose memory and processor time are capped."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from symbayes import limits

resource = pytest.importorskip("resource")

SYMBAYES = str(Path(sys.executable).with_name("symbayes"))
MEMORY, PROCESSOR_SECONDS = 1024**3, 6
COIN = "h ~ Beta(1, 1)\ny ~ Bernoulli(h)\n"
FIT = "nb fit input.csv --target class"


def column(cells):
    return "x,class\n" + "".join(f"{cell},{'ab'[row % 2]}\n" for row, cell in enumerate(cells))


def doubling(levels):
    return "x0 = h\n" + "".join(f"x{k + 1} = x{k} + h x{k}\n" for k in range(levels))


# Each is a command line, and a function that gives the text of the file that it names.
PAST_A_LIMIT = {
    "digits": ("coin HHT --digits 1001", None),
    "tower": ("coin HHT --prior Beta(9^9^9^9,1)", None),
    "exponent": ("coin HHT --prior Beta(1e999999999,1)", None),
    "factorial": ("coin HHT --prior Beta(1000000000!,1)", None),
    "steps": ("coin --file input.txt --steps all", lambda: "HT" * limits.SHOWN_UPDATES),
    "simulated tosses": ("simulate --tosses 10000001", None),
    "coq degree": ("coin --heads 1001 --tails 0 -f coq", None),
    "variants": ("exercises coin --variants 5001 --out sheets", None),
    "nesting": ("derive input.bayes", lambda: COIN + "ask mean(" + "1/(1 + " * 5000 + "h" + ")" * 5001),
    "characters": ("derive input.bayes", lambda: COIN + "#" * limits.MODEL_CHARACTERS),
    "parts": ("derive input.bayes", lambda: COIN + "ask mean(" + "h + " * limits.MODEL_PARTS + "h)"),
    "definitions": ("derive input.bayes", lambda: COIN + doubling(40) + "ask mean(x40)"),
    "listed values": ("derive input.bayes", lambda: COIN + "observe y = [" + "1, " * limits.LISTED_VALUES + "0]"),
    "cases": ("derive input.bayes", lambda: f"n ~ Table({', '.join(f'{k}: 1' for k in range(limits.CASES + 2))})"),
    "symbols": ("derive input.bayes", lambda: "".join(f"assume s{k} > 0\n" for k in range(201)) + COIN),
    "varied range": ("exercises input.bayes --out sheets", lambda: "vary n in 1..10^19\n" + COIN + "ask mean(h)"),
    "row": (FIT, lambda: column(["a" * (limits.ROW_CHARACTERS * 3 // 2), "b"])),
    "cell digits": (FIT, lambda: column(["1e500", "2.5", "3.5", "4.5"])),
    "classes": (FIT, lambda: "x,class\n" + "".join(f"a,c{k // 2}\n" for k in range(2 * limits.CLASSES + 2))),
    "labels": (FIT, lambda: column(f"v{k // 2}" for k in range(2 * limits.LABELS + 2))),
}


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name, tmp_path):
    line, content = PAST_A_LIMIT[name]
    if content:
        (tmp_path / re.search(r"input\.\w+", line)[0]).write_text(content())
    before = set(tmp_path.iterdir())
    done = subprocess.run([SYMBAYES, *line.split()], cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr[:500]
    assert "limit" in done.stderr and "memory" not in done.stderr
    assert len(done.stderr) < 1000
    assert set(tmp_path.iterdir()) == before


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = {name: row for row in page.splitlines() for name in re.findall(r"`([A-Z_]+)`", row)}
    declared = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert rows.keys() == declared.keys()
    for name, value in declared.items():
        assert re.search(rf"(?<![\d,]){value:,}(?!,?\d)", rows[name]), name


def test_ctrl_c_stops_a_long_computation_and_keeps_the_old_file(tmp_path):
    os.mkfifo(tmp_path / "slow.bayes")
    (tmp_path / "out.tex").write_text("old")

    def as_in_a_terminal():
        cap()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [SYMBAYES, "derive", "slow.bayes", "--digits", "1000", "-o", "out.tex"]
    running = subprocess.Popen(command, cwd=tmp_path, preexec_fn=as_in_a_terminal, stderr=subprocess.PIPE)
    model = "m ~ StudentT(3, location=0, scale=1)\ny ~ Normal(m, sd=1)\nobserve y = 2\nask hdi(m, 0.9)"
    (tmp_path / "slow.bayes").write_text(model)  # returns once the command is reading it
    time.sleep(0.3)
    running.send_signal(signal.SIGINT)
    assert (running.communicate()[1], running.returncode) == (b"", 130)
    assert {path.name for path in tmp_path.iterdir()} == {"slow.bayes", "out.tex"}
    assert (tmp_path / "out.tex").read_text() == "old"
