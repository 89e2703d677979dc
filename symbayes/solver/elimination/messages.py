"""Plans elimination: which factors each message multiplies, and which variables it removes. No cell is touched here."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod

from symbayes.budget import check_time
from symbayes.errors import LimitExceeded
from symbayes.solver.elimination.factors import Factor, narrowed
from symbayes.solver.elimination.network import Network
from symbayes.solver.elimination.ordering import min_fill
from symbayes.solver.elimination.rows import require_room
from symbayes.solver.elimination.tables import Sizes, frame_size
from symbayes.steps.nodes import mul, node
from symbayes.steps.step import Relation, Rule, Step
from symbayes.steps.tables import MaxOver, SumOver
from symbayes.values.value import Value

TOO_WIDE = "This model is too wide to eliminate: its largest table"
_CELLS_FOR_EACH_BUCKET = 5_000
_JOINED_CELLS, _JOINED_AXES = 200, 10


@dataclass(eq=False, slots=True)
class Bucket:
    """One elimination: the model's `factors` and the `children`'s results, less the `removed` variables.

    `scope` is what remains. `up` and `down` are the messages to and from the `parent`, once they are planned.
    """

    removed: Collection[int]
    scope: set[int]
    factors: list[Factor]
    children: list["Bucket"]
    work: int = 0
    parent: "Bucket | None" = None
    up: list[Factor] | None = field(default=None, repr=False)
    down: list[Factor] | None = field(default=None, repr=False)


def buckets(
    factors: Sequence[Factor], removed: Collection[int], network: Network, may_join: bool, by_size: bool
) -> Iterator[Bucket]:
    """Each variable with what mentions it when its turn comes, and last a bucket of all that is left.

    If it `may_join`, a sparse table takes in all that is about its variables, and removes them together. That makes
    a sum a convolution. Raises `LimitExceeded` at the first table that would be too large.
    """
    live: dict[Factor | Bucket, None] = dict.fromkeys(factors)
    holders: dict[int, dict[Factor | Bucket, None]] = {}
    for factor in factors:
        for x in factor.scope:
            holders.setdefault(x, {})[factor] = None
    sparse, sizes = [f for f in factors if f.table is not None and f.table.ones], network.sizes
    for x in min_fill([factor.scope for factor in factors], removed, sizes, by_size):
        if x not in holders:
            continue
        check_time()
        members, gone, frame = list(holders[x]), [x], set[int]()
        for member in members:
            frame.update(member.scope)
        near = {m: None for y in frame for m in holders[y] if frame.issuperset(m.scope)} if sparse and may_join else {}
        if x in sizes and (leaders := [m for m in near if type(m) is Factor and m.table and m.table.ones]):
            members = list(near)
            gone = [y for y in frame if y in removed and y in sizes and holders[y].keys() <= near.keys()]
            work = frame_size([(leaders[0].axes, leaders[0].table), (tuple(frame & sizes.keys()), None)], sizes)
            require_room(_size(frame.difference(gone), sizes), TOO_WIDE)
        else:
            work = _size(frame, sizes)
        require_room(work, TOO_WIDE)
        bucket = _bucket(gone, frame.difference(gone), members)
        bucket.work = work
        for member in members:
            del live[member]
            for y in member.scope:
                del holders[y][member]
        for y in gone:
            del holders[y]
        for y in bucket.scope:
            holders[y][bucket] = None
        live[bucket] = None
        yield bucket
    yield _bucket((), set(holders), live)


def _bucket(removed: Collection[int], scope: set[int], members: Iterable[Factor | Bucket]) -> Bucket:
    bucket = Bucket(removed, scope, [], [])
    for member in members:
        if isinstance(member, Factor):
            bucket.factors.append(member)
        else:
            bucket.children.append(member)
            member.parent = bucket
    return bucket


def _work(tree: Iterable[Bucket]) -> int:
    return sum([bucket.work for bucket in tree])


def _size(variables: Iterable[int], sizes: Sizes) -> int:
    return prod([sizes.get(x, 1) for x in variables])


def _joined(tree: Sequence[Bucket], sizes: Sizes) -> list[Bucket]:
    """The tree with each small bucket merged into its parent, since a step costs more than a few cells do."""
    kept = dict.fromkeys(tree)
    for bucket in tree[:-1]:
        children, bucket.children = bucket.children, []
        size = _size((*bucket.scope, *bucket.removed), sizes)
        for child in children:
            if (larger := size * _size(child.removed, sizes)) > _JOINED_CELLS or len(bucket.removed) > _JOINED_AXES:
                bucket.children.append(child)
                continue
            size, bucket.removed = larger, [*bucket.removed, *child.removed]
            bucket.factors += child.factors
            bucket.children += child.children
            del kept[child]
        for child in bucket.children:
            child.parent = bucket
    return list(kept)


class Messages:
    """Plans the messages of one network, each once. Its evidence has a tree of buckets, which all questions share."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._planned: dict[tuple[object, ...], Factor] = {}
        self.relevant = set(network.ancestry(x for factor in network.evidence for x in factor.scope))
        self._factors = [*(network.priors[x] for x in sorted(self.relevant)), *network.evidence]

    @cached_property
    def _rank(self) -> dict[Bucket, int]:
        """The shared tree: each bucket, after its children."""
        tree = self._tree(self._factors, self.relevant, may_join=True)
        tree[-1].down = []
        return {bucket: rank for rank, bucket in enumerate(tree)}

    @cached_property
    def _home(self) -> dict[int, Bucket]:
        """Where each variable's weights are read off: where it is removed, unless another place is far cheaper."""
        homes = {x: bucket for bucket in self._rank for x in bucket.removed}
        for bucket in self._rank:
            homes.update((x, bucket) for x in bucket.scope if 0 < 4 * bucket.work < homes[x].work)
        return homes

    def _tree(self, factors: Sequence[Factor], removed: Collection[int], may_join: bool) -> list[Bucket]:
        """Where min-fill leaves much work, or too much, its weighted form is tried as well."""
        trees, refusals = list[list[Bucket]](), list[LimitExceeded]()
        for by_size in (False, True):
            try:
                trees.append(list(buckets(factors, removed, self.network, may_join, by_size)))
            except LimitExceeded as refusal:
                refusals.append(refusal)
            is_cheap = trees and _work(trees[0]) < _CELLS_FOR_EACH_BUCKET * len(trees[0])
            if is_cheap or len({self.network.sizes.get(x) for x in removed}) < 2:
                break
        if not trees:
            raise refusals[0]
        tree = min(trees, key=_work) if trees[1:] else trees[0]
        return _joined(tree, self.network.sizes) if may_join and self._is_terse else tree

    @property
    def _is_terse(self) -> bool:
        return self.network.declarations.is_terse and not self.network.ranges

    def marginal(self, kept: Collection[int], extra: Sequence[Factor] = ()) -> Factor:
        """The joint weight of the data and each value of the `kept` variables, times any `extra` factors."""
        factors = self.around([*kept, *(x for factor in extra for x in factor.scope)])
        return self.product(self.eliminate([*factors, *extra], kept))

    def around(self, variables: Collection[int]) -> list[Factor]:
        """Factors whose product has the joint weight of the variables, with as much as can be already summed out."""
        priors = [self.network.priors[x] for x in self.network.ancestry(variables, known=self.relevant)]
        root = next(reversed(self._rank))
        border = {*variables, *(x for prior in priors for x in prior.scope)} & self.relevant
        ends = {self._home[x] for x in border} or {root}
        inside = dict.fromkeys(sorted(ends, key=self._rank.__getitem__))
        while len(ends) > 1:
            ends.remove(lowest := min(ends, key=self._rank.__getitem__))
            ends.add(parent := lowest.parent or root)
            inside[parent] = None
        factors = list(self._down(*ends))
        for bucket in inside:
            factors += bucket.factors
            factors += [message for child in bucket.children if child not in inside for message in self._up(child)]
        return [*factors, *priors]

    def eliminate(self, factors: Sequence[Factor], kept: Collection[int], is_maximum: bool = False) -> list[Factor]:
        """Factors with the same product once all but the `kept` variables are removed."""
        removed = {x for factor in factors for x in factor.scope}.difference(kept)
        if not removed:
            return list(factors)
        if len(removed) == 1 and not any(factor.table and factor.table.ones for factor in factors):
            (x,) = removed
            message = self._message([f for f in factors if x in f.scope], removed, is_maximum)
            return [*(factor for factor in factors if x not in factor.scope), message]
        if self._is_terse and not is_maximum and _size(removed.union(kept), self.network.sizes) <= _JOINED_CELLS:
            return [self._message(factors, removed)]
        *tree, rest = self._tree(factors, removed, may_join=not is_maximum)
        for bucket in tree:
            bucket.up = [self._message(_members(bucket), bucket.removed, is_maximum)]
        return _members(rest)

    def product(self, factors: Sequence[Factor]) -> Factor:
        is_ready = len(factors) == 1 and not (factors[0].table and factors[0].table.ones)
        return factors[0] if is_ready else self._message(factors, ())

    def message(self, inputs: Sequence[Factor], gone: Collection[int], is_maximum: bool = False) -> Factor:
        """One message in a shape of the caller's choosing, as a page needs for a book's recursion."""
        return self._message(inputs, gone, is_maximum)

    def _up(self, top: Bucket) -> list[Factor]:
        """All that lies below a bucket, as one message."""
        pending, order = [top], list[Bucket]()
        for bucket in pending:
            if bucket.up is None:
                order.append(bucket)
                pending += bucket.children
        for bucket in sorted(order, key=self._rank.__getitem__):
            bucket.up = [self._message(_members(bucket), bucket.removed)]
        return top.up or []

    def _down(self, lowest: Bucket) -> list[Factor]:
        """All that does not lie below a bucket, as factors in the variables that it shares with its parent."""
        path, bucket = list[tuple[Bucket, Bucket]](), lowest
        while bucket.down is None and bucket.parent:
            path.append((bucket, bucket.parent))
            bucket = bucket.parent
        for child, parent in reversed(path):
            beside = [message for other in parent.children if other is not child for message in self._up(other)]
            found = self.eliminate([*parent.factors, *beside, *(parent.down or ())], child.scope)
            constants = [factor for factor in found if not factor.scope]
            child.down = [*(f for f in found if f.scope), self.product(constants)] if constants[1:] else found
        return lowest.down or []

    def _message(self, inputs: Sequence[Factor], gone: Collection[int], is_maximum: bool = False) -> Factor:
        removed = tuple(sorted(gone))
        key = frozenset(inputs), removed, is_maximum
        if key in self._planned:
            return self._planned[key]
        network, declarations, frame = self.network, self.network.declarations, set[int]()
        limits: dict[int, tuple[Value, Value]] = {}
        for factor in inputs:
            frame.update(factor.scope)
            for x, ends in factor.limits.items():
                limits[x] = narrowed(limits.get(x), ends)
        scope, symbols = tuple(sorted(frame.difference(removed))), declarations.symbols
        axes = tuple([x for x in scope if x in network.sizes]) if network.ranges else scope
        work = frame_size([(factor.axes, factor.table) for factor in inputs], network.sizes)
        require_room(max(work, prod([network.sizes[x] for x in axes])), TOO_WIDE)
        name = declarations.new_name("m", *[symbols[x] for x in scope])
        self._planned[key] = Factor(name, scope, axes, None, limits, tuple(inputs), removed, is_maximum, work)
        if network.ranges and not network.ranges.keys().isdisjoint(frame):
            has_sums = any(each.is_mixture and each.scope != each.axes for each in inputs)
            self._planned[key].is_mixture = has_sums or not network.sizes.keys().isdisjoint(removed)
        network.state_factors()
        after = node(MaxOver if is_maximum else SumOver, mul(*[f.name for f in inputs]), *[symbols[x] for x in removed])
        declarations.steps.append(Step(Rule.ELIMINATE, name, Relation.EQUAL, after, quantity=network.quantity))
        return self._planned[key]


def _members(bucket: Bucket) -> list[Factor]:
    return [*bucket.factors, *(message for child in bucket.children for message in child.up or ())]
