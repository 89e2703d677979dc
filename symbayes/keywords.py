"""Rewords a message for Python. Messages are written once, with the command line's options."""

import re

_STAND_IN = r"(?:-?\d++|[A-Z]++)(?=[ ,.]|$)"
_QUOTED = r""""[^"\n]*+"|'[^'\n]*+'"""

# Each option that Python also has, and what its value looks like where a message gives one.
_VALUES = {
    **dict.fromkeys(("alpha", "ask", "class-prior", "missing", "prior", "seconds", "sheet", "target", "weight"), None),
    **dict.fromkeys(("digits", "folds", "heads", "seed", "tails", "test", "tosses", "train-rows"), _STAND_IN),
    **dict.fromkeys(("cut", "ignore", "kind", "one-hot", "separator"), rf"{_QUOTED}|COL=\w+"),
    **dict.fromkeys(("leave-one-out", "no-header"), None),
    "case": "fold|keep",
    "encoding": r"[\w-]+(?= is not)",
    "steps": "all|auto|none",
    "variance": "sample|population",
}
_RENAMED = {"cut": "cuts=", "kind": "kinds=", "leave-one-out": "leave_one_out=True", "no-header": "header=False"}
_TAKE_WORDS = ("case", "encoding", "steps", "variance")


def in_python(message: str, typed: str = "") -> str:
    """`message` with keywords in place of options. Whatever is in quotes, or occurs in `typed`, is the user's own.

    >>> in_python('Use --steps auto, or --ignore "--steps".')
    'Use steps="auto", or ignore="--steps".'
    """

    def reworded(match: re.Match[str]) -> str:
        name, _, value = match[0].removeprefix("--").partition(" ")
        if match["quoted"] or f"--{name}" in typed:
            return match[0]
        return _keyword(name, value) + "," * message.startswith(" --", match.end())

    options = "|".join(f"{name}(?: (?:{value}))?" if value else name for name, value in _VALUES.items())
    pattern = rf"(?P<quoted>(?<!\w)(?:{_QUOTED}|`[^`\n]*+`))|(?<![^\s(])--(?:{options})(?!\.?[\w/\\-])"
    return re.sub(pattern, reworded, message)


def _keyword(name: str, value: str) -> str:
    if value and name in _TAKE_WORDS:
        value = f'"{value}"'
    elif value and name in ("cut", "kind"):
        column, _, choice = value.removeprefix('"').removesuffix('"').rpartition("=")
        choice = choice if choice.isdecimal() else f'"{choice}"'
        value = f'{{"{column}": {choice}}}' if column else value  # a long name is cut short, before its =
    return _RENAMED.get(name, f"{name.replace('-', '_')}=") + value
