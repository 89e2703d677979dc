"""Makes the standard streams safe to write to, whatever they are joined to."""

import codecs
import os
import re
import sys
import unicodedata
from contextlib import suppress

_SIGNS = {**dict.fromkeys("−⁻₋─", "-"), **dict.fromkeys("·×", "*"), **dict.fromkeys("…⋯", "...")}
_SIGNS |= {"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~=", "∝": "propto", "∈": "in", "∪": "U", "∞": "oo"}
_SIGNS |= {"√": "sqrt ", "∫": "int", "∑": "sum", "∏": "prod", "∼": "~"}
_SCRIPTS = {"^": re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+"), "_": re.compile("[₀-₉₋]+")}


def prepare_streams() -> None:
    """Files and pipes get UTF-8. A terminal keeps its own encoding, with ASCII for the signs that it lacks."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the shell
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    codecs.register_error("symbayes", _in_ascii)
    sys.stderr.reconfigure(errors="symbayes")  # type: ignore[union-attr]
    if sys.stdout.isatty():
        sys.stdout.reconfigure(errors="symbayes")  # type: ignore[union-attr]
    else:  # with a buffer even under PYTHONUNBUFFERED, or a short write to a full disk would pass unnoticed
        sys.stdout = open(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="symbayes")  # noqa: SIM115


def show(content: str | bytes) -> None:
    """Prints text, or text that is already UTF-8. `typer.echo` would send UTF-8 to a terminal that knows only ASCII."""
    if isinstance(content, bytes) and not sys.stdout.isatty():
        sys.stdout.buffer.write(content)
    else:
        sys.stdout.write(content if isinstance(content, str) else content.decode())
    sys.stdout.flush()


def tell(line: str) -> None:
    """Prints a remark on standard error. The exit status must be right even if the remark has nowhere to go."""
    with suppress(OSError):
        print(line, file=sys.stderr, flush=True)


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end]
    for mark, script in _SCRIPTS.items():
        text = script.sub(rf"{mark}\g<0>", text)
    return "".join(map(_letter_in_ascii, text)), error.end


def _letter_in_ascii(letter: str) -> str:
    from symbayes.render.layout.names import GREEK

    names = _SIGNS | {greek: name for name, greek in GREEK.items()}
    return names.get(letter) or unicodedata.normalize("NFKC", letter).encode("ascii", "backslashreplace").decode()
