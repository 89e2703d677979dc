"""Standard Bayesian networks against pgmpy's variable elimination and pyAgrum's junction tree.

The networks are files in pgmpy's own package. A row is printed only if the answers agree.
"""

import gzip
import json
import random
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import networkx
import pyagrum
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader

import symbayes as sb
from benchmarks.harness import SYMBAYES, Comparison, process_time, timed
from symbayes.api.solution import Solution, read_model
from symbayes.notation import to_sympy

NETWORKS = ("child", "insurance", "alarm", "hailfinder", "hepar2", "win95pts", "pathfinder", "andes", "pigs")
QUERIES, OBSERVED, REPEATS = 5, 10, 3
DIGITS, TOLERANCE = 10, 1e-6  # the peers take a row that misses 1 as it stands

PGMPY_QUERY = """
import json, sys
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader
name, state, evidence = json.loads(sys.argv[2])
engine = VariableElimination(BIFReader(sys.argv[1]).get_model())
print(engine.query([name], evidence, show_progress=False).get_value(**{name: state}))
"""


class Query(NamedTuple):
    name: str
    state: str
    evidence: dict[str, str]

    @property
    def events(self):
        return [f'{name} = "{state}"' for name, state in self.evidence.items()]

    @property
    def text(self):
        return f'P({self.name} = "{self.state}" | {" and ".join(self.events)})'


class Network:
    """One network, unpacked into `folder`, with seeded queries. Each method times one kind of work on it."""

    def __init__(self, name, folder):
        self.path = Path(folder, f"{name}.bif")
        self.path.write_bytes(gzip.decompress((files("pgmpy") / f"utils/example_models/{name}.bif.gz").read_bytes()))
        self.graph = BIFReader(str(self.path)).get_model()
        self.label, self.statement = f"{name} ({len(self.graph)} nodes)", f'network "{self.path.as_posix()}"\n'
        self.queries = [self._query(random.Random(seed)) for seed in range(QUERIES)]
        self.observing = self.statement + "".join(f"observe {event}\n" for event in self.queries[0].events)

    def _query(self, generator):
        """An inner node given some leaves. The states are a draw from the network, so they are possible together."""
        drawn = {}
        for name in networkx.lexicographical_topological_sort(self.graph):
            table = self.graph.get_cpds(name)
            row = [table.state_names[parent].index(drawn[parent]) for parent in table.variables[1:]]
            (drawn[name],) = generator.choices(table.state_names[name], table.values[:, *row])
        leaves = sorted(self.graph.get_leaves())
        name, seen = (
            generator.choice(sorted(drawn.keys() - leaves)),
            generator.sample(leaves, min(OBSERVED, len(leaves))),
        )
        return Query(name, drawn[name], {leaf: drawn[leaf] for leaf in seen})

    def whole_process(self):
        query, model = self.queries[0], self.path.with_suffix(".bayes")
        model.write_text(f'{self.observing}ask P({query.name} = "{query.state}")\n')
        ours = (SYMBAYES, "derive", str(model))
        theirs = (sys.executable, "-c", PGMPY_QUERY, str(self.path), json.dumps(query))
        (answer,) = json.loads(subprocess.check_output([*ours, "-f", "json"]))["answers"]
        self._require_agreement([float(answer["decimal"])], [float(subprocess.check_output(theirs))])
        return Comparison(
            f"One query, whole process: {self.label}", "pgmpy", process_time(*ours), process_time(*theirs), 4
        )

    def further_questions(self):
        """Each repeat loads the network again, so that no query has been answered before."""
        ours, theirs = [], []
        for _ in range(REPEATS):
            loaded, engine = sb.derive(self.statement), VariableElimination(self.graph)
            mine = [timed(loaded.ask, query.text) for query in self.queries]
            peers = [timed(engine.query, [q.name], q.evidence, show_progress=False) for q in self.queries]
            _require_checked(*(answer for _, answer in mine))
            self._require_agreement(
                [float(answer) for _, answer in mine],
                [table.get_value(**{q.name: q.state}) for q, (_, table) in zip(self.queries, peers, strict=True)],
            )
            ours.append([seconds for seconds, _ in mine])
            theirs.append([seconds for seconds, _ in peers])
        typical = (geometric_mean(map(min, zip(*times, strict=True))) for times in (ours, theirs))
        return Comparison(f"One query by `.ask`: {self.label}", "pgmpy", *typical)

    def all_marginals(self):
        evidence = self.queries[0].evidence
        names = [name for name in self.graph if name not in evidence]

        def by_pgmpy():
            engine = VariableElimination(self.graph)
            return [engine.query([name], evidence, show_progress=False).values for name in names]

        def by_pyagrum(net):
            engine = pyagrum.LazyPropagation(net)
            engine.setNumberOfThreads(1)
            engine.setEvidence({name: self._states(name).index(state) for name, state in evidence.items()})
            engine.makeInference()
            return [engine.posterior(name).tolist() for name in names]

        ours, solution = _best(timed(Solution, read_model(self.observing), digits=DIGITS) for _ in range(REPEATS))
        _require_checked(solution)
        posteriors = {answer.ask: answer.family for answer in solution.checked.derivation.answers}
        exact = [chance for name in names for chance in self._chances(posteriors[f"posterior({name})"], name)]
        for peer, work, goal in (("pgmpy", [by_pgmpy], 3), ("pyAgrum", [by_pyagrum, self._in_pyagrum()], None)):
            theirs, tables = _best(timed(*work) for _ in range(REPEATS))
            self._require_agreement(exact, [chance for table in tables for chance in table])
            yield Comparison(f"All marginals: {self.label}", peer, ours, theirs, goal)

    def _states(self, name):
        return self.graph.get_cpds(name).state_names[name]

    def _chances(self, table, name):
        """A posterior's table leaves out the states that the data rule out."""
        chances = {state.name: float(to_sympy(chance)) for state, chance in (entry.args for entry in table.arguments)}
        return [chances.get(state, 0) for state in self._states(name)]

    def _in_pyagrum(self):
        """The tables that pgmpy has read, since pyAgrum's own reader refuses states such as `5-12`."""
        net = pyagrum.BayesNet()
        for name in self.graph:
            net.add(pyagrum.RangeVariable(name, "", 0, len(self._states(name)) - 1))
        for table in self.graph.get_cpds():
            name, *parents = table.variables
            for parent in parents:
                net.addArc(parent, name)
            net.cpt(name).fillWith(table.values.ravel(order="F").tolist())
        return net

    def _require_agreement(self, ours, theirs):
        gap = max(abs(mine - peers) for mine, peers in zip(ours, theirs, strict=True))
        if not gap < TOLERANCE:
            raise RuntimeError(f"On {self.label}, symbayes and its peer differ by {gap:.2g}.")


def _best(runs):
    return min(runs, key=lambda run: run[0])


def _require_checked(*documents):
    if any(document.status not in ("proved", "enclosed") for document in documents):
        raise RuntimeError("A step was left unchecked.")


def comparisons():
    with TemporaryDirectory() as folder:
        networks, asked = [Network(name, folder) for name in NETWORKS], []
        yield from (network.whole_process() for network in networks)
        for network in networks:
            asked.append(network.further_questions())
            yield asked[-1]
        means = geometric_mean(row.ours for row in asked), geometric_mean(row.theirs for row in asked)
        yield Comparison(f"One query by `.ask`: the geometric mean of the {len(asked)} networks", "pgmpy", *means, 1)
        yield from (row for network in networks for row in network.all_marginals())
