"""Regenerates the worked pages and their index, the notebooks' outputs, and the README's picture."""

import contextlib
import io
import re
import shlex
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import nbclient
import nbformat
import typst

import symbayes as sb
from symbayes.api.document import Document
from symbayes.cli.app import exit_code
from symbayes.render import pdf

HERE = Path(__file__).resolve().parent
NOTEBOOKS = {
    "1-the-coin.ipynb": "From a factory of coins to the theorem",
    "2-naive-bayes.ipynb": "Naive Bayes on golf",
    "3-your-own-model.ipynb": "Your own model",
}
GALLERY = {
    "screening": "Bayes' rule for two hypotheses, and a Bayes factor",
    "dice": "data that rule a hypothesis out, and a forecast",
    "births": "Beta and binomial, with an interval",
    "asthma": "Gamma and Poisson, with a predictive distribution",
    "normal-mean": "adding precisions",
    "censored": "censored data and a symbolic prior",
    "taxicab": "an improper prior",
    "fair-coin": "a point mass in a mixture, and a Bayes factor",
    "independence": "one bias against a two-state Markov chain",
    "ab-test": "comparing two parameters",
    "species": "Dirichlet and multinomial",
    "midges": "the normal-inverse-Gamma, and Student's t",
    "heavy-tails": "quadrature with guaranteed digits",
    "any-sample": "the posterior for any counts, and its mean as a weighted average",
    "flat-battery": "a network from a file, with each variable summed out",
    "machine": "a hidden chain: filtering, smoothing and the likeliest path",
    "coal-mining": "a switchpoint, with each rate integrated where it stands",
    "spring": "a regression with an unknown variance, and a forecast",
    "river": "the Kalman filter and smoother",
    "eight-schools": "a hierarchy, with each group integrated out once in letters",
    "pumps": "the full conditionals of a hierarchy, for a Gibbs sampler",
}
ALSO_IN_FULL = {"normal-mean": "the same from first principles, by completing the square"}
GOLF_CREDIT = 'The table is from Samy Baladram\'s "Bernoulli Naive Bayes, Explained" (2024).'


class Example(NamedTuple):
    path: str
    title: str
    shows: str
    command: str
    introduction: str = ""

    def page(self) -> str:
        with contextlib.chdir(HERE), contextlib.redirect_stdout(io.StringIO()) as printed:
            if exit_code([*shlex.split(self.command), "-f", "markdown", "--title", self.title]):
                raise RuntimeError(f"symbayes {self.command} failed")
        heading, working = printed.getvalue().split("\n\n", 1)
        parts = (heading, self.introduction, f"```sh\nsymbayes {self.command}\n```", working)
        return "\n\n".join(filter(None, parts))


COINS = (
    Example("coin/three-tosses.md", "Three tosses", "one update for each toss", "coin HHT"),
    Example(
        "coin/counts.md",
        "140 heads and 110 tails",
        "one batch, a probability and a highest-density interval",
        'coin --heads 140 --tails 110 --prior "Beta(1/2, 1/2)" --ask "P(h > 1/2)" --ask "hdi(h, 0.95)"',
    ),
    Example(
        "coin/symbols.md",
        "Any counts, any Beta prior",
        "the update in symbols",
        'coin --heads H --tails T --prior "Beta(a, b)" --ask "mean(h)"',
    ),
    Example(
        "coin/priors.md",
        "One coin, three priors",
        "how data outweigh the prior",
        'coin --heads 70 --tails 30 --prior "Beta(1, 1)" --prior "Beta(10, 10)" --prior "Beta(2, 8)"',
    ),
    Example("coin/theorem.md", "The theorem", "the proof for all counts, by parts and induction", "prove"),
)


def golf_examples() -> Iterator[Example]:
    ways = (("fixed-cuts", "cuts at 80 and 75", 80, 75), ("mean-cuts", "cuts at the training means", "mean", "mean"))
    for stem, way, temperature, humidity in ways:
        options = "golf.csv --target Play --train-rows 14 --one-hot Outlook"
        options += f" --cut Temperature={temperature} --cut Humidity={humidity}"
        for name, shows, command in (
            ("tables", "counts and smoothed probabilities", f"nb fit {options}"),
            ("decision", "row 15, classified", f"nb explain {options} --row 15"),
            ("test", "accuracy on the last 14 rows", f"nb evaluate {options}"),
        ):
            yield Example(f"golf/{stem}-{name}.md", f"Golf, with {way}: the {name}", shows, command, GOLF_CREDIT)


def gallery_examples() -> Iterator[Example]:
    """A model's opening comment holds its title, and then its problem."""
    for name, shows in GALLERY.items():
        lines = (HERE / "gallery" / f"{name}.bayes").read_text("utf-8").splitlines()
        title, *problem = (line.removeprefix("# ") for line in takewhile(lambda line: line.startswith("#"), lines))
        introduction = "\n".join([*problem, "", "```text", *lines[1 + len(problem) :], "```"])
        command = f"derive gallery/{name}.bayes"
        yield Example(f"gallery/{name}.md", title, shows, command, introduction)
        if name in ALSO_IN_FULL:
            path, title = f"gallery/{name}-in-full.md", f"{title}, in full"
            yield Example(path, title, ALSO_IN_FULL[name], f"{command} --working full", introduction)


SECTIONS = {"The coin": COINS, "Naive Bayes": tuple(golf_examples()), "Gallery": tuple(gallery_examples())}


def index() -> str:
    lines = ["# Worked examples", ""]
    lines += ["Each page is the output of the command at its top. `make derivations` regenerates them all.", ""]
    lines += ["## Tutorial notebooks", "", "Open them with `uv run --with jupyterlab jupyter lab derivations`.", ""]
    lines += [f"{number}. [{title}]({name})" for number, (name, title) in enumerate(NOTEBOOKS.items(), 1)]
    for heading, examples in SECTIONS.items():
        lines += ["", f"## {heading}", "", "| Page | Shows |", "|---|---|"]
        lines += [f"| [{example.title}]({example.path}) | {example.shows} |" for example in examples]
    return "\n".join(lines) + "\n"


def pages() -> dict[str, str]:
    """The text of each generated page, by its path."""
    return {"README.md": index()} | {x.path: x.page() for examples in SECTIONS.values() for x in examples}


def executed(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    client = nbclient.NotebookClient(notebook, record_timing=False, resources={"metadata": {"path": HERE}})
    client.execute()
    notebook.metadata.language_info = {"name": "python"}  # without the version, which differs between computers
    return notebook


def picture() -> bytes:
    """The end of the PDF of `symbayes coin HHT`, less its plot, beside the short page of the README's model."""
    model = re.search(r"# file: rate.bayes\n(.*?)```", (HERE.parent / "README.md").read_text("utf-8"), re.DOTALL)[1]
    opening, *sections = pdf.source(Document(sb.coin("HHT").checked).page).split("#heading")
    helpers, title, _ = opening.rpartition("#title-line")
    left = f"{title}[Heads, heads, tails]" + "".join(f"\n#heading{section}" for section in sections[-2:])
    right = title + pdf.source(sb.derive(model).page).rpartition(title)[2]
    page = "#set page(width: 32cm, height: auto, margin: 0.8cm, numbering: none)"
    columns = f"#grid(columns: (1fr, 1fr), gutter: 1.4cm, [{left}], [{right}])"
    return typst.compile(f"{helpers}{page}\n{columns}".encode(), format="png", ppi=130)


def main() -> None:
    for path, text in pages().items():
        (HERE / path).parent.mkdir(exist_ok=True)
        (HERE / path).write_text(text, "utf-8")
    for name in NOTEBOOKS:
        nbformat.write(executed(nbformat.read(HERE / name, as_version=4)), HERE / name)
    (HERE / "two-pages.png").write_bytes(picture())


if __name__ == "__main__":
    main()
