"""Re-checks a saved derivation. Nothing here imports the code that makes steps."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from symbayes.api.document import Document
from symbayes.api.verifier.findings import Findings, answer_json, confirm, problem_lines
from symbayes.api.verifier.reading import read_saved
from symbayes.checker.core import StepRefuted
from symbayes.errors import InputError
from symbayes.files import FilePath
from symbayes.render.layout.ending import closing_line
from symbayes.steps.derivation import Checked, Derivation
from symbayes.steps.outline import Block, Heading, Paragraph

_LONGEST_LINE = 2_000


class Verification(Document):
    """What the checker made of a saved derivation. It is true only if the file is `accepted`.

    `fault` says why it is not, and `bad_step` is the number of the first bad step, from 1, if a step is at fault.
    """

    def __init__(self, content: bytes, name: str) -> None:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{name} is not a saved derivation: it is not UTF-8 text. Give a .json file.") from None
        data, derivation = read_saved(text, name)
        self._findings: Findings | None = None
        self.fault: str | None = None
        self.bad_step: int | None = None
        try:
            self._findings = confirm(data, derivation)
            self._verdict = self._findings.checked.status
        except StepRefuted as error:
            self._verdict, self.fault = error.verdict, _printable(str(error), keep="\n")
            self.bad_step = None if error.index is None else error.index + 1
        report = Derivation("A saved derivation, checked again", derivation.problem, tuple(self._outline(derivation)))
        super().__init__(Checked(report, ()), extras=self._extras)

    @property
    def accepted(self) -> bool:
        return self.fault is None

    def __bool__(self) -> bool:
        return self.accepted

    @property
    def status(self) -> str:
        """Accepted: "proved" or "enclosed". Not accepted: "refuted", or "unchecked" if the checker cannot tell."""
        return self._verdict.value

    def __repr__(self) -> str:
        return f"<Verification: {self.status}{'' if self.fault is None else '. ' + self.fault.splitlines()[0]}>"

    def _answers(self) -> list[dict[str, Any]]:
        if self._findings is None:
            return []
        checked, asks, _ = self._findings
        found = zip(asks, checked.derivation.answers, checked.answer_verdicts, strict=True)
        return [{"ask": ask, **answer_json(answer, verdict)} for ask, answer, verdict in found]

    def _extras(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "answers": self._answers(),
            "fault": self.fault,
            "bad_step": self.bad_step,
            "not_checked": self._findings.notes if self._findings else [],
        }

    def _outline(self, derivation: Derivation) -> Iterator[Block]:
        problems = problem_lines(derivation.problem)
        for number, lines in enumerate(problems, 1):
            yield Heading(("The problem" if len(problems) == 1 else f"Problem {number}",))
            yield from map(_paragraph, lines)
        if answers := self._answers():
            yield Heading(("Answers",))
            yield from (_paragraph(_answer_line(answer)) for answer in answers)
        yield Heading(("Verdict",))
        if self._findings is None:
            yield _paragraph(f"NOT accepted ({self.status}). {str(self.fault).splitlines()[0]}")
            return
        yield _paragraph(f"Accepted ({self.status}). {closing_line(self._findings.checked)}")
        notes = "".join(f"{key}, " for key in self._findings.notes)
        yield _paragraph(f"Not checked: the file's {notes}{'and ' * bool(notes)}reasons beside the steps.")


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


def verify(path: FilePath) -> Verification:
    """Checks a derivation that was saved as JSON. Raises InputError for a damaged, foreign or newer file.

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
    return Verification(content, str(path))
