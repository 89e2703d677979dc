import json
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from symbayes.cli.app import exit_code

ROOT = Path(__file__).parents[2]


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def data(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def nb(tmp_path, monkeypatch, capfd):
    """Runs `symbayes nb` in a folder that holds golf.csv, and any other tables given by keyword as NAME.csv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "derivations" / "golf.csv", tmp_path)

    def run(arguments, **tables):
        for name, text in tables.items():
            Path(f"{name}.csv").write_text(text, encoding="utf-8")
        code = exit_code(["nb", *shlex.split(arguments)])
        return Done(code, *capfd.readouterr())

    return run


@pytest.fixture
def public_data():
    def find(name):
        path = ROOT.parent / "shared" / "data" / name
        return path if path.exists() else pytest.skip(f"{name} is absent")

    return find
