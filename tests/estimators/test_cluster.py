"""Local workers, and a real Dask cluster on loopback, save the model that one process saves."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

from symbayes.errors import InputError
from symbayes.naive_bayes import cluster as clusters
from symbayes.naive_bayes import processes
from symbayes.naive_bayes.cluster import file_mapper
from symbayes.naive_bayes.tabular import fitting
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import parts_of
from symbayes.sklearn import GaussianNB

OPTIONS = FitOptions.checked(kinds={"note": "words"}, cuts={"age": "mean"}, weight="n")
ARGUMENTS = ["--target", "y", "--kind", "note=words", "--cut", "age=mean", "--weight", "n", "-f", "text"]


def quietly(name, share):
    """A progress bar that shows nothing."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("parts"), np.random.default_rng(0)
    for part in range(6):
        columns = {
            "sky": random.choice([f"sky{part}", "sun", None], 50),
            "heat": random.normal(20, 5, 50),
            "age": random.integers(0, 90, 50),
            "note": random.choice(["a b", f"b w{part} b", "c"], 50),
            "n": random.integers(0, 30, 50) / 10,
            "y": random.choice(["yes", "no", "maybe"][: 2 + part % 2], 50),
        }
        pd.DataFrame(columns).to_parquet(folder / f"{part}.parquet")
    fitting.fit(parts_of(folder / "*.parquet", None, ["y"]), "y", OPTIONS).save(folder / "alone.json")
    return folder


@pytest.fixture(scope="module")
def cluster():
    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    quiet = {"dashboard_address": None, "scheduler_kwargs": pages, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster:
        yield cluster


def test_the_command_on_its_own_local_cluster(folder):
    command = [sys.executable, "-c", "from symbayes.cli import main; main()", "nb", "fit", "*.parquet", *ARGUMENTS]
    done = subprocess.run([*command, "--scheduler", "local", "--save", "local.json"], cwd=folder, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (folder / "local.json").read_bytes() == (folder / "alone.json").read_bytes()


def sockets(owners):
    """Every socket that has an address, of any family. A connected pair of unnamed ones has none."""
    return {
        (found.laddr, found.status) for process in owners for found in process.net_connections("all") if found.laddr
    }


def own_pid(part):
    return os.getpid()


def test_local_workers_open_no_socket(folder):
    before = sockets([psutil.Process()])
    with file_mapper("local", quietly) as mapper:
        workers = set(map(psutil.Process, mapper(own_pid, parts_of(folder / "*.parquet", None, ["y"]))))
        assert workers <= set(psutil.Process().children())
        assert not sockets(workers) and sockets([psutil.Process()]) <= before
    assert not any(worker.is_running() for worker in workers)


def test_the_listing_of_sockets_finds_those_of_dask(cluster):
    assert sockets(psutil.Process(worker.pid) for worker in cluster.workers.values())


def dying_once(marker, function, part):
    if part.source.data.endswith("3.parquet") and not (marker and Path(marker).exists()):
        if marker:
            Path(marker).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return function(part)


def test_a_local_worker_that_dies_is_replaced_but_not_for_ever(folder, tmp_path, monkeypatch):
    parts, marker = parts_of(folder / "*.parquet", None, ["y"]), tmp_path / "died"
    with file_mapper("local", quietly) as mapper:
        model = fitting.fit(parts, "y", OPTIONS, lambda work, parts: mapper(partial(dying_once, marker, work), parts))
        model.save(tmp_path / "local.json")
        monkeypatch.setattr(processes, "_MOST_DEATHS", 1)
        with pytest.raises(InputError, match="Several workers died"):
            list(mapper(partial(dying_once, None, own_pid), parts[3:4]))
    assert marker.exists() and (tmp_path / "local.json").read_bytes() == (folder / "alone.json").read_bytes()


def slow_or_failing(part):
    if part.source.data.endswith("0.parquet"):
        raise InputError("a mistake")
    time.sleep(600)


def test_a_mistake_stops_local_workers_in_the_middle_of_their_files(folder):
    with pytest.raises(InputError, match="a mistake"), file_mapper("local", quietly) as mapper:
        list(mapper(slow_or_failing, parts_of(folder / "*.parquet", None, ["y"])))


def test_an_estimator_on_the_cluster(cluster):
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) % 3
    with Client(cluster):
        model = GaussianNB().fit(da.from_array(X, chunks=(20, 3)), y)
        predicted = model.predict(da.from_array(X, chunks=(70, 3))).compute()
    assert model.tables_ == GaussianNB().fit(X, y).tables_
    assert predicted.tolist() == model.predict(X).tolist()


def test_a_mistake_on_a_worker_names_its_file(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("p,y\n1,a\n0,b\n")
    (tmp_path / "b.csv").write_text("p,y\n1,a\n0,b\n1,a\n0,b,extra\n")
    with file_mapper(cluster.scheduler_address, quietly) as mapper:
        with pytest.raises(InputError, match=r"b\.csv, line 5"):
            fitting.fit(parts_of("*.csv", None, ["y"]), "y", FitOptions(), mapper)
        with pytest.raises(InputError, match="standard input"):
            list(mapper(len, parts_of("-", None, ["y"])))


def test_a_worker_killed_while_counting(cluster, folder, monkeypatch):
    monkeypatch.chdir(folder)
    marker, workers, passes = folder / "killed", {worker.pid for worker in cluster.workers.values()}, []

    def dying(function, part):
        result = function(part)
        if part.source.data.endswith("3.parquet") and not marker.exists():
            marker.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    with file_mapper(cluster.scheduler_address, quietly) as mapper:

        def dying_in_the_last_pass(function, parts):
            passes.append(function)
            return mapper(partial(dying, function) if len(passes) == 3 else function, parts)

        fitting.fit(parts_of("*.parquet", None, ["y"]), "y", OPTIONS, dying_in_the_last_pass).save("cluster.json")
    assert int(marker.read_text()) in workers
    assert (folder / "cluster.json").read_bytes() == (folder / "alone.json").read_bytes()


def test_an_address_with_no_scheduler(monkeypatch):
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match="Cannot use a Dask scheduler"), file_mapper(address, quietly):
            pytest.fail("it connected")
