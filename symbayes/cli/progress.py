"""A progress bar on standard error, shown only on a terminal and only for work that takes several steps."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[str, float], None]]:
    """Gives a function to call with a description and the share that is done."""
    with ExitStack() as stack:

        @cache
        def bar() -> "Progress":
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
            shown = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            shown.add_task("", total=1)
            stack.enter_context(shown)
            shown.console.show_cursor()  # or it would stay hidden after a Ctrl-C that ends the process at once
            return shown

        def report(description: str, share: float) -> None:
            if wanted and sys.stderr.isatty() and (share < 1 or bar.cache_info().currsize):
                bar().update(bar().task_ids[0], description=description, completed=share)

        yield report
