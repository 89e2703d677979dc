"""Plants a fault in a copy of the package, and finds what catches it there."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from symbayes.cli.app import OUR_FAULT

ROOT = Path(__file__).parents[2]
_SECONDS = 600
_ACCEPTED = ("proved", "enclosed")
_TESTS_FAILED = 1  # pytest's other exit codes mean that the tests did not run


class Fault(NamedTuple):
    """`new` in place of `old` in one file of the package. The lists beside this file say what the rest mean."""

    name: str
    is_trusted: bool
    file: str
    old: str
    new: str
    model: str = ""
    steps: str = "auto"
    test: str = ""
    command: str = ""
    keeps_answer: bool = False

    @property
    def area(self) -> str:
        """The folder that the file is in, or the file itself if it is one of the model's."""
        path = Path(self.file)
        return path.with_suffix("").as_posix() if path.parent.name == "model" else path.parent.as_posix()

    def planted(self) -> str:
        """The file's text with the fault in it."""
        text = (ROOT / "symbayes" / self.file).read_text("utf-8")
        if (count := text.count(self.old)) != 1:
            raise LookupError(f"{self.file} has {self.old!r} {count} times. Update the fault {self.name!r}.")
        return text.replace(self.old, self.new)


class Finding(NamedTuple):
    """What caught a fault, or "" for a miss; and how, or why it was missed."""

    catcher: str
    detail: str


FAULTS = {
    name: Fault(name, kind == "trusted" or (kind == "naive_bayes" and "test" in fields), **fields)
    for kind in ("solver", "trusted", "naive_bayes")
    for name, fields in tomllib.loads(Path(__file__).with_name(f"{kind}.toml").read_text("utf-8")).items()
}


@contextmanager
def faulty_copy(fault: Fault) -> Iterator[Path]:
    """A temporary folder with the package, the fault and the tests in it."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("symbayes", "tests", "docs"):
            shutil.copytree(ROOT / part, folder / part)
        shutil.copy(ROOT / "pyproject.toml", folder)
        path = folder / "symbayes" / fault.file
        path.write_text(fault.planted(), "utf-8")
        shutil.rmtree(path.with_name("__pycache__"), ignore_errors=True)
        yield folder


def python(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Runs Python on the package that is in a folder."""
    environment = os.environ | {"PYTHONPATH": str(folder), "PYTHONUTF8": "1"}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=_SECONDS)


def _probe(folder: Path, fault: Fault) -> dict[str, str]:
    done = python(folder, "-m", "tests.faults.probe", fault.model, fault.steps, *["--crosscheck"] * fault.is_trusted)
    if done.returncode:
        return {"answers": "", "verdict": f"a crash ({done.stderr.strip().splitlines()[-1]})", "why": ""}
    return json.loads(done.stdout)


def examine(fault: Fault) -> Finding:
    """Solves and checks the fault's model without the fault and then with it, each in a process of its own."""
    with faulty_copy(fault) as folder:
        found = Finding("", "")
        if fault.command:
            return _by_command(folder, fault)
        if fault.model:
            found = judge(fault, _probe(ROOT, fault), _probe(folder, fault))
        return _by_test(folder, fault) if fault.test and not found.catcher else found


def judge(fault: Fault, sound: dict[str, str], faulty: dict[str, str]) -> Finding:
    """A refutation counts only if the sound code escapes it, and the solver's fault is shown to do harm."""
    if sound["verdict"] not in (*_ACCEPTED, "no answer"):
        return Finding("", f"without the fault, its model gives {sound['verdict']}")
    if not faulty["answers"]:
        return Finding("", f"its model does not meet it, but gives {faulty['verdict']}: {faulty['why']}")
    change = f"{sound['answers'] or 'no answer'} → {faulty['answers']}"
    if not fault.is_trusted and (faulty["answers"] == sound["answers"]) != fault.keeps_answer:
        return Finding("", f"the answer should {'stay' if fault.keeps_answer else 'change'}: {change}")
    if faulty["verdict"] in ("refuted", "refuted by the crosscheck"):
        return Finding("checker" if faulty["verdict"] == "refuted" else "crosscheck", f"{change}. {faulty['why']}")
    return Finding("", f"{faulty['verdict']}: {change}")


def _by_command(folder: Path, fault: Fault) -> Finding:
    command, *options = fault.command.split()
    table = (str(ROOT / "derivations" / "golf.csv"), "--target", "Play")
    arguments = ("-c", "from symbayes.cli import main; main()", "nb", command, *table, *options)
    if (sound := python(ROOT, *arguments)).returncode:
        return Finding("", f"its command fails without the fault too: {sound.stderr}")
    faulty = python(folder, *arguments)
    return Finding("checker" if faulty.returncode == OUR_FAULT else "", faulty.stderr.partition("\n")[0])


def _by_test(folder: Path, fault: Fault) -> Finding:
    arguments = ("-m", "pytest", "-x", "-q", "--tb=no", "-rf", "-p", "no:cacheprovider", fault.test)
    done = python(folder, *arguments)
    failed = [line.split()[1].split("[")[0] for line in done.stdout.splitlines() if line.startswith("FAILED ")]
    if done.returncode != _TESTS_FAILED or not failed:
        return Finding("", f"no test fails in {fault.test}")
    if python(ROOT, *arguments[:-1], failed[0]).returncode:
        return Finding("", f"{failed[0]} fails without the fault too")
    return Finding("test", failed[0])
