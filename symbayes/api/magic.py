"""The `%%bayes` cell magic."""

from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring

from symbayes.api.solution import Solution, derive
from symbayes.errors import InputError
from symbayes.language.given import Given


def register(shell: Any) -> None:
    @magic_arguments(name="bayes")  # type: ignore[untyped-decorator]
    @argument("name", nargs="?", help="A variable to keep the solution in.")  # type: ignore[untyped-decorator]
    @argument("--steps", choices=("all", "auto", "none"), default="auto")  # type: ignore[untyped-decorator]
    @argument("--working", choices=("short", "full", "none"), default="short")  # type: ignore[untyped-decorator]
    @argument("--numbers", choices=("auto", "fractions", "decimals"), default="auto")  # type: ignore[untyped-decorator]
    @argument("--digits", type=int)  # type: ignore[untyped-decorator]
    @argument("--data", help="A variable that holds a dict or a data frame.")  # type: ignore[untyped-decorator]
    def bayes(line: str, cell: str) -> Solution:
        """Solves the model in the cell, and shows the working. A name that it does not declare is the notebook's."""
        options = parse_argstring(bayes, line)
        given = {key: getattr(options, key) for key in ("steps", "digits", "working", "numbers")}
        if options.data and options.data not in shell.user_ns:
            raise UsageError(f"The notebook has no variable {options.data}.")
        try:
            data = Given(shell.user_ns[options.data] if options.data else {}, nearby=shell.user_ns)
            solution = derive("\n" + cell, data=data, **given)  # line 1 is the magic's own
        except InputError as error:
            raise UsageError(error.for_command_line()) from None
        if options.name:
            shell.user_ns[options.name] = solution
        return solution

    shell.register_magic_function(bayes, "cell")
