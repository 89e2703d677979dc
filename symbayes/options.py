"""Names an option in a message, so that the command line shows a flag and Python a keyword.

Join the result to other text with `+`. An f-string would keep only the flag.
"""


class Message(str):
    """Text that names options. It reads as the command line spells them, and `in_python` has them as keywords."""

    in_python: str

    def __new__(cls, text: str, in_python: str = "") -> "Message":
        message = super().__new__(cls, text)
        message.in_python = in_python
        return message

    def __add__(self, other: str) -> "Message":
        return Message(str(self) + str(other), self.in_python + in_python(other))

    def __radd__(self, other: str) -> "Message":
        return Message(other + str(self), other + self.in_python)


def in_python(text: str) -> str:
    """A message as Python spells it. Plain text, such as the user's own, is never reworded."""
    return text.in_python if isinstance(text, Message) else text


HEADER = Message("--header", "header=True")
NO_HEADER = Message("--no-header", "header=False")
LEAVE_ONE_OUT = Message("--leave-one-out", "leave_one_out=True")

_KEYWORDS = {"cut": "cuts", "kind": "kinds", "threshold": "thresholds", "cost": "costs"}


def option(name: str, value: object = "") -> Message:
    """An option, perhaps with a value that both front ends write alike.

    >>> said = "Lower " + option("train-rows", 9) + "."
    >>> said, said.in_python
    ('Lower --train-rows 9.', 'Lower train_rows=9.')
    """
    return _spelt(name, str(value), str(value))


def choice(name: str, word: str) -> Message:
    """An option with a word for its value, which Python puts in quotes."""
    return _spelt(name, word, f'"{word}"')


def for_column(name: str, column: str, value: str | int) -> Message:
    """An option that gives one column a value. `column` is a name in double quotes, or the stand-in COL.

    >>> said = for_column("kind", '"id"', "words")
    >>> said, said.in_python
    ('--kind "id=words"', 'kinds={"id": "words"}')
    """
    typed, key = (f"COL={value}", '"COL"') if column == "COL" else (f'{column[:-1]}={value}"', column)
    return _spelt(name, typed, f"{{{key}: {value}}}" if isinstance(value, int) else f'{{{key}: "{value}"}}')


def together(first: Message, second: Message) -> Message:
    """Two options in one command or call."""
    return first + Message(" ", ", ") + second


def _spelt(name: str, typed: str, passed: str) -> Message:
    keyword = _KEYWORDS.get(name, name.replace("-", "_"))
    return Message(f"--{name} {typed}" if typed else f"--{name}", f"{keyword}={passed}")
