"""Runs a Markdown page's examples in order, in the current folder: `python examples.py PAGE`."""

import re
import shlex
import sys
from pathlib import Path

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_COMMAND = re.compile(r"^(?:uv run )?symbayes (.*)", re.MULTILINE)
_FILE = re.compile(r"# file: (\S+)\n")


def run_examples(page):
    from symbayes.cli.app import exit_code

    text, names = page.read_text("utf-8"), {"__name__": "example"}
    for fence in FENCE.finditer(text):
        language, body = fence.groups()
        if file := _FILE.match(body):
            Path(file[1]).write_text(body, "utf-8")
        if language == "python":
            lines_above = "\n" * text.count("\n", 0, fence.start(2))  # so that a traceback gives the page's line
            exec(compile(lines_above + body, page, "exec"), names)
        elif language == "sh":
            for arguments in _COMMAND.findall(body.replace("\\\n", "")):
                assert exit_code(shlex.split(arguments, comments=True)) == 0, f"symbayes {arguments}"


if __name__ == "__main__":
    run_examples(Path(sys.argv[1]))
