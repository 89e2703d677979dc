"""Re-checks a saved derivation. Its steps are judged without the code that makes steps."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from symbayes import limits
from symbayes.api.document import Document
from symbayes.errors import InputError, LimitExceeded
from symbayes.files import FilePath
from symbayes.steps.derivation import Checked, Derivation
from symbayes.steps.outline import Block, Heading, Paragraph

_LONGEST_LINE = 2_000


class _SavedProblem(NamedTuple):
    data: Mapping[str, Any]

    def saved(self) -> Mapping[str, Any]:
        return self.data


class Verification(Document):
    """What the checker made of a saved derivation. It is true only if the file is `accepted`.

    `fault` says why it is not, and `bad_step` is the number of the first bad step, from 1, if a step is at fault.
    """

    def __init__(self, findings: Mapping[str, Any]) -> None:
        self._findings, fault, step = findings, findings.get("fault"), findings.get("step")
        self.fault: str | None = fault and _printable(fault, keep="\n")
        self.bad_step: int | None = None if fault is None or step is None else step + 1
        problem = _SavedProblem(findings["problem"])
        report = Derivation("A saved derivation, checked again", problem, tuple(self._outline()))
        super().__init__(Checked(report, (), (), tuple(findings.get("identities", ()))), extras=self._extras)

    @property
    def accepted(self) -> bool:
        return self.fault is None

    def __bool__(self) -> bool:
        return self.accepted

    @property
    def status(self) -> str:
        """Accepted: "proved" or "enclosed". Not accepted: "refuted", or "unchecked" if the checker cannot tell."""
        return str(self._findings["status"])

    def __repr__(self) -> str:
        return f"<Verification: {self.status}{'' if self.fault is None else '. ' + self.fault.splitlines()[0]}>"

    def _extras(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "answers": self._findings.get("answers", []),
            "claims": self._findings.get("claims", []),
            "fault": self.fault,
            "bad_step": self.bad_step,
            "not_checked": self._findings.get("notes", []),
        }

    def _outline(self) -> Iterator[Block]:
        problems = self._findings["lines"]
        for number, lines in enumerate(problems, 1):
            yield Heading(("The problem" if len(problems) == 1 else f"Problem {number}",))
            yield from map(_paragraph, lines)
        if answers := self._findings.get("answers"):
            yield Heading(("Answers",))
            yield from (_paragraph(_answer_line(answer)) for answer in answers)
        if claims := self._findings.get("claims"):
            yield Heading(("Claims",))
            # The verdict comes first, so that no claim is long enough to push it off its line.
            yield from (_paragraph("{verdict}: {ask} = {claimed}".format_map(claim)) for claim in claims)
        yield Heading(("Verdict",))
        if self.fault is not None:
            yield _paragraph(f"NOT accepted ({self.status}). {self.fault.splitlines()[0]}")
            return
        yield _paragraph(f"Accepted ({self.status}). {self._findings['summary']}")
        notes = ", ".join(self._findings["notes"])
        yield _paragraph(f"Not checked: the words beside the steps{notes and f', and these keys: {notes}'}.")


def _answer_line(answer: dict[str, Any]) -> str:
    exact, decimal = answer["exact"], answer["decimal"]
    if exact is not None and exact.startswith("Symbol('\""):
        exact = exact.removeprefix("Symbol('").removesuffix("')")
    forms = [f"= {exact}"] if exact is not None and (decimal is None or len(exact) < 200) else []
    forms += [f"≈ {decimal}".replace("'", "")] if decimal not in (None, exact) else []
    forms += [f"~ {answer['family']}"] if answer["family"] else []
    return " ".join([answer["ask"], *(forms or ["has no closed form"])])


def _printable(text: str, keep: str = "") -> str:
    """A label in a file must not be able to move the cursor or start a line of the report."""
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def _paragraph(line: str) -> Paragraph:
    more = f" … and {len(line) - _LONGEST_LINE:,} more characters" if len(line) > _LONGEST_LINE else ""
    return Paragraph((_printable(line[:_LONGEST_LINE]) + more,))


def verify(path: FilePath, *, seconds: float = limits.VERIFY_SECONDS) -> Verification:
    """Checks a derivation that was saved as JSON. Raises InputError for a damaged, foreign or newer file.

    A step that takes more than `seconds` is not accepted.

    >>> import tempfile, symbayes as sb
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sb.coin("HHT").save(f"{folder}/coin.json")
    ...     verify(f"{folder}/coin.json")
    <Verification: proved>
    """
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return verify_content(content, str(path), seconds)


def verify_content(content: bytes, name: str, seconds: float) -> Verification:
    if not 0 < seconds <= limits.MOST_VERIFY_SECONDS:
        raise InputError(f"--seconds must be above 0, and within the limit of {limits.MOST_VERIFY_SECONDS:,}.")
    # With -P, no module is taken from the current folder, where the saved file's author may have put one.
    command = [sys.executable, "-P", "-m", f"{__name__}.worker", name, str(float(seconds))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    done = subprocess.run(command, input=content, capture_output=True, env=environment, check=False)
    findings: dict[str, Any] = {}
    for line in done.stdout.split(b"\n")[:-1]:
        findings |= json.loads(line) if line.startswith(b"{") else {}  # FLINT prints a notice if it runs out of memory
    if "error" in findings:
        raise (LimitExceeded if findings["is_limit"] else InputError)(_printable(findings["error"], keep="\n"))
    if "status" not in findings:
        why = f"it is past the limit of {seconds:g} seconds. If you trust the file, allow more with --seconds"
        if b"Timeout (" not in done.stderr:
            why = "the checker stopped: " + b" ".join(done.stderr.splitlines()[-1:]).decode(errors="replace")[:200]
        if "problem" not in findings:
            raise InputError(f"{name} cannot be read: {_printable(why)}.")
        place = "The file's results" if findings.get("step") is None else f"Step {findings['step'] + 1}"
        findings |= {"status": "unchecked", "fault": f"{place} cannot be confirmed: {why}."}
    return Verification(findings)
