"""`sb.exercises`: a seeded set of variants, written out as sheets, keys and a CSV of answers."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbayes import limits
from symbayes.api.formats import Format, format_named
from symbayes.api.solution import require_choices
from symbayes.errors import InputError, LimitExceeded
from symbayes.files import FilePath
from symbayes.lock import exclusive
from symbayes.notation import write_family
from symbayes.notation.numbers import number_json
from symbayes.solver.pages.updating import Steps
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.views import Level
from symbayes.steps.nodes import PhiInverse, walk
from symbayes.steps.step import StatedAnswer
from symbayes.teaching.catalogue import find_template
from symbayes.teaching.drawing import Space, draw
from symbayes.teaching.model_sheets import ModelSheets
from symbayes.teaching.variant import Variant, plain_text

if TYPE_CHECKING:
    from symbayes.api.naive_bayes import NaiveBayes

Progress = Callable[[str, float], None]

_READABLE = 200
_SET_FILE = re.compile(r"(sheet|key)-\d+\.\w+|answers\.csv", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"-[\d.]+(e[-+]?\d+)?")


def _quietly(description: str, share: float) -> None:
    """Shows no progress."""


@dataclass(frozen=True)
class ClassSet:
    """A `Variant` for each student, with its `.sheet` and its `.key`."""

    variants: tuple[Variant, ...]

    def __len__(self) -> int:
        return len(self.variants)

    def __iter__(self) -> Iterator[Variant]:
        return iter(self.variants)

    def __getitem__(self, index: int) -> Variant:
        return self.variants[index]

    def __repr__(self) -> str:
        return f"<ClassSet of {len(self):,}>"

    @exclusive
    def csv(self) -> str:
        """The answers as CSV, a row for each variant: its values, then each question with its answer and decimal."""
        most = max(len(variant.answers) for variant in self)
        headings = [f"{part} {index}" for index in range(1, most + 1) for part in ("question", "answer", "decimal")]
        rows = [["variant", *self[0].values, *headings]]
        for variant in self:
            cells = [cell for answer in variant.answers for cell in _answer_cells(answer)]
            rows.append([str(variant.number), *variant.values.values(), *cells, *[""] * (len(headings) - len(cells))])
        text = io.StringIO()
        csv.writer(text).writerows(map(_inert, row) for row in rows)
        return text.getvalue()

    def save(self, folder: FilePath, format: str = "latex", *, progress: Progress = _quietly) -> list[Path]:
        """Writes `sheet-01`, `key-01`, … and `answers.csv`: all of them or none, and over no other file."""
        chosen, folder = document_format(format), Path(folder)
        require_no_set(folder)
        files, width = {}, max(2, len(str(len(self))))
        for variant in self:
            for stem, document in (("sheet", variant.sheet), ("key", variant.key)):
                files[folder / f"{stem}-{variant.number:0{width}}{chosen.suffix}"] = chosen.document(document.page)
            progress("Typesetting", variant.number / len(self))
        files[folder / "answers.csv"] = self.csv().encode("utf-8", "replace")
        try:
            _write_all(folder, files)
        except OSError as error:
            raise InputError(f"Cannot write the set in {folder}: {error.strerror}. Choose another folder.") from error
        return list(files)


def document_format(name: str) -> Format:
    chosen = format_named(name)
    if chosen.name == "coq":
        raise InputError("A sheet has nothing for Coq to prove. Choose a document format, such as latex or pdf.")
    return chosen


def _answer_cells(answer: StatedAnswer) -> tuple[str, str, str]:
    exact = plain_text(answer.exact) if _has_short_form(answer) else ""
    decimal = number_json(None, answer.decimal)["decimal"]
    return answer.ask, exact if answer.family is None else write_family(answer.family), _decimal_text(decimal)


def _has_short_form(answer: StatedAnswer) -> bool:
    """Whether there is an exact form that is readable, or is all there is."""
    if answer.exact is None or answer.decimal is None:
        return answer.exact is not None
    is_plain = not any(type(part) is PhiInverse for part in walk(answer.exact))
    return is_plain and len(plain_text(answer.exact)) <= _READABLE


def _decimal_text(decimal: Any) -> str:
    if not isinstance(decimal, list):
        return decimal or ""
    return "; ".join(f"[{', '.join(item)}]" if isinstance(item, list) else item for item in decimal)


def _inert(cell: str) -> str:
    """Puts an apostrophe before a cell that a spreadsheet would run as a formula."""
    is_formula = cell.lstrip()[:1] in ("=", "+", "-", "@") and not _PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def require_no_set(folder: Path) -> None:
    """Refuses a folder that already holds any file of a class set.

    Even files that would not be overwritten could be taken for part of the new set.
    """
    nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write the set in {folder}: {nearest} is a file. Choose another folder.")
    if found := sorted(path.name for path in folder.glob("*") if _SET_FILE.fullmatch(path.name)):
        raise InputError(
            f"{folder} already holds {found[0]}, and nothing is overwritten. Choose another folder, or move the old "
            "sheets, keys and answers away."
        )


def _write_all(folder: Path, files: dict[Path, bytes]) -> None:
    with ExitStack() as undo:
        for place in reversed((folder, *folder.parents)):
            if not place.exists():
                place.mkdir()
                undo.callback(place.rmdir)
        for path, content in files.items():
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(content)
        undo.pop_all()


def drawn(space: Space[Variant], variants: int, seed: int, progress: Progress = _quietly) -> ClassSet:
    if type(variants) is not int or variants < 1:
        raise InputError(f"The number of variants must be a whole number from 1 up, not {variants!r}.")
    if variants > limits.VARIANTS:
        raise LimitExceeded(f"{variants:,} variants is past the limit of {limits.VARIANTS:,}.")
    if type(seed) is not int:
        raise InputError(f"The seed must be a whole number, not {seed!r}.")
    found, drawing = [], draw(space, variants, seed)
    # Other threads get their turn between variants, and the caller's `progress` runs outside the lock.
    while variant := exclusive(next)(drawing, None):
        found.append(variant)
        progress("Solving", len(found) / variants)
    return ClassSet(tuple(found))


def exercises(
    source: object,
    variants: int = 10,
    seed: int = 0,
    *,
    target: str | None = None,
    classifier: "NaiveBayes | None" = None,
    title: str | None = None,
    steps: Steps = "auto",
    working: Level = "short",
    numbers: Numbers = "auto",
    digits: int | None = None,
    encoding: str = "utf-8",
) -> ClassSet:
    """Distinct variants of a template: its text, the `Path` of its file, or the name of one that is shipped.

    With a `target` column, `source` is a table, and each variant holds out one row for Naive Bayes. `classifier` is an
    `sb.NaiveBayes` whose options to use. `title` is by default the template's own, or else "Exercise".

    >>> found = exercises('''
    ...     vary n in 5..20
    ...     vary k in 0..n
    ...     h ~ Beta(1, 1)
    ...     y ~ Binomial(n, h)
    ...     observe y = k
    ... ''', variants=2, seed=7)
    >>> found[0], found[0].answers[0].family.arguments
    (<Variant 1: n = 8, k = 5>, (6, 4))
    """
    require_choices(steps, working, numbers)
    if target is None:
        if classifier is not None:
            raise InputError("A Naive Bayes exercise needs target=, the column that holds the class.")
        return drawn(
            ModelSheets(exclusive(find_template)(source, encoding), title, steps, digits, working, numbers),
            variants,
            seed,
        )

    return drawn(_table_sheets(source, str(target), classifier, title, digits, encoding), variants, seed)


@exclusive
def _table_sheets(
    source: object, target: str, classifier: "NaiveBayes | None", title: str | None, digits: int | None, encoding: str
) -> Space[Variant]:
    from symbayes.api.naive_bayes import NaiveBayes
    from symbayes.tables import Reading
    from symbayes.teaching.table_sheets import TableSheets

    options = (classifier or NaiveBayes())._options
    return TableSheets(source, Reading(encoding=encoding), target, options, title, digits)
