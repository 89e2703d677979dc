"""A joint mode with ties, against a list of all the paths."""

from itertools import product

import symbayes as sb

MODEL = "x[i] ~ Bernoulli(1/2) for i in 1..{}\nobserve sum(x) = {}\n"
PATHS = [list(path) for path in product((0, 1), repeat=3)]
TIED = [path for path in PATHS if sum(path) == 2]


def verdicts(model, claims):
    return [found.verdict for found in sb.check(model + "".join(f"claim mode(x) = {c}\n" for c in claims)).claims]


def test_any_one_of_the_tied_paths_is_right():
    assert verdicts(MODEL.format(3, 2), PATHS) == ["right" if path in TIED else "wrong" for path in PATHS]


def test_a_list_of_paths_must_have_them_all():
    flattened = [value for path in TIED for value in path]
    claims = [TIED[::-1], TIED[:2], [*TIED[:2], [0, 0, 0]], flattened, 1]
    assert verdicts(MODEL.format(3, 2), claims) == ["right", "wrong", "wrong", "wrong", "wrong"]


def test_a_path_past_the_limit_on_ties_is_not_called_wrong():
    ends = [[1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1]]
    assert sorted(verdicts(MODEL.format(7, 3), ends)) == ["right", "undecided"]


def test_tied_paths_are_printed_apart():
    model, listed = MODEL.format(3, 2), "{(0, 1, 1), (1, 0, 1), (1, 1, 0)}"
    assert f"tied paths {listed}" in " ".join(sb.check(model + "claim mode(x) = [1, 0, 0]").text().split())
    assert listed in sb.derive(model + "ask mode(x)").text()
