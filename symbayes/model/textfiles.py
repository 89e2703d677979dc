"""Reads a whole text file, such as a model or a run of tosses."""

from pathlib import Path

from symbayes.errors import InputError
from symbayes.files import FilePath


def read_text(path: FilePath, encoding: str = "utf-8") -> str:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return decode_text(data, str(path), encoding)


def decode_text(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """The text of `data`, less any byte-order mark. `name` says in an error where it came from.

    >>> decode_text(b"\\xef\\xbb\\xbfHHT", "tosses.txt")
    'HHT'
    """
    advice = f"is not {encoding} text. Name its encoding with --encoding, such as cp1252 or utf-16."
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: the file {advice}") from None
    except (LookupError, ValueError):
        raise InputError(f"--encoding {encoding} is not a text encoding. Try cp1252 or utf-16.") from None
    if "\0" in text:
        raise InputError(f"{name} holds NUL characters, so it {advice}")
    return text.removeprefix("\ufeff")
