"""Delimited text, row by row: slower than Arrow's parser, but it allows padding and knows the line of each fault."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symbayes.tables.header import Record


class BadQuote(Exception):
    """A quoted cell goes wrong in the row at `offset`. If `unclosed`, more text might yet close it."""

    def __init__(self, line: int, offset: int, unclosed: bool) -> None:
        self.line, self.offset, self.unclosed = line, offset, unclosed


@dataclass(frozen=True)
class Dialect:
    separator: str
    quotes: bool = True

    @property
    def valid(self) -> str:
        """A regular expression for whole lines of strictly valid quoted CSV."""
        separator = f"\\x{{{ord(self.separator):x}}}"
        field = f'(?:"(?:[^"]|"")*"|[^"\\n{separator}]*)'
        return f"\\A(?:{field}[\\n{separator}])*\\z"

    def records(self, text: str, line: int = 1) -> Iterator[Record]:
        """The rows of `text`, which ends with a line end. Empty rows are left out."""
        start = 0
        while start < len(text):
            end = text.index("\n", start)
            if self.quotes and text.find('"', start, end) >= 0:
                fields, end = self._quoted_row(text, start, line)
            else:
                fields = text[start:end].split(self.separator)
            if any(map(str.strip, fields)):
                yield Record(line, fields, spans_lines=True)
            line += text.count("\n", start, end) + 1
            start = end + 1

    def _quoted_row(self, text: str, start: int, line: int) -> tuple[list[str], int]:
        space = "[ \xa0]*+" if self.separator == "\t" else "[ \xa0\t]*+"
        field = re.compile(f'{space}"((?:[^"]++|"")*+)("?){space}|[^\n{re.escape(self.separator)}]*+')
        fields, position = [], start
        while match := field.match(text, position):
            position = match.end()
            if match[1] is not None and not (match[2] and text[position] in (self.separator, "\n")):
                raise BadQuote(line, start, unclosed=not match[2])
            fields.append(match[0] if match[1] is None else match[1].replace('""', '"'))
            if text[position] == "\n":
                break
            position += 1
        return fields, position
