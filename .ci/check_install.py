"""Uses an installed symbayes from an empty folder. The arguments name the extras that are installed with it."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SYMBAYES = Path(sys.executable).with_name("symbayes")
GOLF = CHECKOUT / "derivations" / "golf.csv"
COMMANDS = ("coin", "simulate", "prove", "derive", "check", "exercises", "verify")
NB_COMMANDS = ("fit", "explain", "predict", "evaluate")
FIT_ON = (SYMBAYES, "nb", "fit", GOLF, "--target", "Play", "--scheduler")
USES_OF_EXTRAS = {
    "pdf": (SYMBAYES, "coin", "HHT", "-o", "coin.pdf"),
    "sklearn": (sys.executable, "-c", "from symbayes.sklearn import GaussianNB as G; G().fit([[1], [2]], [0, 1])"),
    "hypothesis": (sys.executable, "-c", "from symbayes.strategies import models; models().example()"),
}


def expect(text, *command, succeeds=True, **variables):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | variables)
    said = done.stdout if succeeds else done.stderr
    assert (done.returncode == 0) == succeeds and text in said, (command, text, done.stdout[-500:], done.stderr)


def check_files():
    installed, source = Path(str(files("symbayes"))), CHECKOUT / "symbayes"
    assert not installed.is_relative_to(CHECKOUT), f"{installed} is the checkout, not an installation"
    shipped = [path.relative_to(source) for path in source.rglob("*.*") if "__pycache__" not in path.parts]
    assert Path("py.typed") in shipped
    assert not (missing := [path for path in shipped if not (installed / path).exists()]), missing


def check_help():
    expect(version("symbayes"), SYMBAYES, "--version")
    for words in [*([name] for name in COMMANDS), *(["nb", name] for name in NB_COMMANDS)]:
        expect(f"Example: symbayes {' '.join(words)}", SYMBAYES, *words, "--help")
    expect("simulate", SYMBAYES, _SYMBAYES_COMPLETE="complete_bash", COMP_WORDS="symbayes si", COMP_CWORD="1")


def check_commands():
    expect("Beta(3, 2)", SYMBAYES, "coin", "HHT", "-f", "text", "--plot", "coin.png")
    expect("", SYMBAYES, "derive", CHECKOUT / "derivations" / "gallery" / "asthma.bayes", "-o", "asthma.json")
    expect("6/7", SYMBAYES, "verify", "asthma.json")
    expect("Qed.", SYMBAYES, "prove", "-f", "coq")
    expect("", SYMBAYES, "exercises", "screening", "--variants", "2")
    expect('"total": 14', SYMBAYES, "nb", "evaluate", GOLF, "--target", "Play", "--train-rows", "14", "-f", "json")
    expect("Outlook", *FIT_ON, "local")


@contextmanager
def scheduler(has_dask):
    """The address of a cluster of our own; or without Dask, of a port that we hold."""
    if has_dask:
        from distributed import LocalCluster

        with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
            yield cluster.scheduler_address
    else:
        with socket.create_server(("127.0.0.1", 0)) as held:
            yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


def check_extras(installed):
    with scheduler("dask" in installed) as address:
        for extra, command in (USES_OF_EXTRAS | {"dask": (*FIT_ON, address)}).items():
            expect("" if extra in installed else f"symbayes[{extra}]", *command, succeeds=extra in installed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check_files()
        check_help()
        check_commands()
        check_extras(sys.argv[1:])
    print(f"symbayes works as installed, with extras: {', '.join(sys.argv[1:]) or 'none'}")
