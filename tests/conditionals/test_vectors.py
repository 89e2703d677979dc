"""Full conditionals of vectors and of their components, against NumPy."""

import numpy as np
import pytest
import sympy

import symbayes as sb
from symbayes.errors import CheckFailed
from symbayes.solver.conditionals import vectors

X = np.array([[1, 1, 1], [1, 2, 4], [1, 3, 9], [1, 4, 16], [1, 5, 25]])
Y, MEAN, MATRIX = np.array([2, 4, 6.5, 8, 10]), np.array([0, 1, -1]), np.array([[4, 1, 0], [1, 2, -1], [0, -1, 3]])


def regression(keyword, *questions):
    return f"""
        X = {X.tolist()}
        v ~ InverseGamma(1, scale=1)
        b ~ MultivariateNormal({MEAN.tolist()}, {keyword}={MATRIX.tolist()})
        y ~ Normal(X b, variance=v)
        observe y = {Y.tolist()}
    """ + "".join(f"\nask full_conditional({x})" for x in questions)


def parameters(answer, **values):
    """The numbers in a family, once the other variables have values."""
    name, _, inside = answer.family[:-1].partition("(")
    for keyword in ("precision=", "variance=", "scale="):
        inside = inside.replace(keyword, "")
    return name, *(np.array(part, dtype=float) for part in sympy.sympify(f"[{inside}]", values))


@pytest.mark.parametrize("keyword", ["covariance", "precision"])
def test_a_semiconjugate_regression(keyword):
    solution = sb.derive(regression(keyword, "b", "b[2]", "v"))
    whole, one, noise = solution.answers
    before = MATRIX if keyword == "precision" else np.linalg.inv(MATRIX)
    precision, shift = before + X.T @ X / 3, before @ MEAN + X.T @ Y / 3
    name, mean, matrix = parameters(whole, v=3)
    assert (name, solution.status) == ("MultivariateNormal", "proved")
    assert mean == pytest.approx(np.linalg.solve(precision, shift))
    assert matrix == pytest.approx(precision)
    centre = (shift[1] - precision[1] @ [2, 0, 5]) / precision[1, 1]
    assert parameters(one, v=3, b_1=2, b_3=5) == pytest.approx(("Normal", centre, 1 / precision[1, 1]))
    squares = sum((Y - X @ [2, 1, 5]) ** 2)
    assert parameters(noise, b_1=2, b_2=1, b_3=5) == pytest.approx(("InverseGamma", 3.5, 1 + squares / 2))
    assert "MultivariateNormal" not in str(solution)  # the page sets matrices, as a book does


def test_a_bivariate_normal_in_symbols():
    (answer,) = sb.derive("""
        assume -1 < r < 1
        t ~ MultivariateNormal([1, 2], covariance=[[1, r], [r, 1]])
        ask full_conditional(t[1])
    """).answers
    assert parameters(answer, r=0.8, t_2=4) == pytest.approx(("Normal", 2.6, 0.36))


def test_a_matrix_that_scales_with_the_variance():
    (answer,) = sb.derive("""
        v ~ InverseGamma(1, scale=1)
        y ~ MultivariateNormal([0, 1], covariance=v*[[4, 1], [1, 2]])
        observe y = [[1, 2], [3, 1]]
        ask full_conditional(v)
    """).answers
    gaps = np.array([[1, 1], [3, 0]])
    squares = np.trace(gaps @ np.linalg.inv([[4, 1], [1, 2]]) @ gaps.T)
    assert parameters(answer) == pytest.approx(("InverseGamma", 3, 1 + squares / 2))


def test_each_vector_of_an_indexed_variable():
    (answer,) = sb.derive("""
        p[i] ~ Dirichlet([1, 2]) for i in 1..2
        y[i] ~ Categorical(p[i]) for i in 1..2
        observe y = [1, 2]
        ask full_conditional(p)
    """).answers
    assert answer.family == "[Dirichlet([2, 2]), Dirichlet([1, 3])]"


@pytest.mark.parametrize("more", ["observe b[1] > 0", "y ~ Poisson(exp(b[1] + b[2]))\nobserve y = 3"])
def test_a_kernel_that_is_not_normal_has_no_family(more):
    model = f"b ~ MultivariateNormal([0, 0], covariance=[[2, 1], [1, 2]])\n{more}\nask full_conditional(b)"
    assert sb.derive(model).answers[0].family is None


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("r ~ Normal(0, sd=1)\nb ~ MultivariateNormal([0, 0], covariance=[[1, r], [r, 1]])", "positive definite"),
        ("b ~ MultivariateNormal([0, 0], covariance=[[2, 1], [1, 2]])\nobserve b[1] = 1", "the whole vector"),
    ],
)
def test_refusals(lines, words):
    with pytest.raises(sb.InputError, match=words):
        sb.derive(f"{lines}\nask full_conditional(b)")


def test_a_wrong_mean_is_refuted(monkeypatch):
    solved = vectors._solved
    monkeypatch.setattr(vectors, "_solved", lambda matrix, right: solved(matrix, right)[::-1])
    with pytest.raises(CheckFailed):
        sb.derive(regression("covariance", "b"))


def test_claims():
    report = sb.check("""
        t ~ MultivariateNormal([0, 0], covariance=[[1, 0.8], [0.8, 1]])
        claim full_conditional(t[1]) = Normal(0.8 t[2], sd=0.6)
        claim full_conditional(t[1]) = Normal(0.8 t[2], sd=1)
        claim full_conditional(t) = MultivariateNormal([0, 0], covariance=[[1, 0.8], [0.8, 1]])
        claim full_conditional(t) = MultivariateNormal([1, 0], covariance=[[1, 0.8], [0.8, 1]])
    """)
    assert [claim.verdict for claim in report.claims] == ["right", "wrong", "right", "wrong"]
