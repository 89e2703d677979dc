"""The ways in which books write a regression, against NumPy."""

import numpy as np
import pytest

import symbayes as sb

X, Y = np.array([1, 2, 3, 4, 5, 7]), np.array([2.1, 3.9, 6.2, 7.8, 10.4, 11.7])
LINE = "a ~ Normal(0, sd=10)\nb ~ Normal(0, sd=10)"


def slope(covariate):
    design = np.column_stack([np.ones(len(X)), covariate])
    return np.linalg.solve(design.T @ design + np.eye(2) / 100, design.T @ Y)[1]


@pytest.mark.parametrize(
    ("typed", "covariate"), [("(x - mean(x))", X - X.mean()), ("log(x)", np.log(X)), ("sqrt(x)", np.sqrt(X))]
)
def test_a_covariate_that_is_a_formula(typed, covariate):
    solution = sb.derive(f"{LINE}\ny ~ Normal(a + b {typed}, sd=1)\nask mean(b)", data={"x": X, "y": Y}, digits=8)
    assert float(solution.answers[0]) == pytest.approx(slope(covariate))


@pytest.mark.parametrize(
    "prior",
    ["b ~ MultivariateNormal([0, 0], covariance=[[100, 0], [0, 100]])", "b[j] ~ Normal(0, sd=10) for j in 1..2"],
)
@pytest.mark.parametrize("data", ["y ~ Normal(X b, sd=1)", "mu = X*b\ny ~ Normal(mu, sd=1)"])
def test_a_design_matrix(prior, data):
    model = f"X = {[[1, x] for x in X.tolist()]}\n{prior}\n{data}\nobserve y = {Y.tolist()}\nask mean(b[2])"
    assert float(sb.derive(model).answers[0]) == pytest.approx(slope(X))


def test_a_design_matrix_of_another_width():
    with pytest.raises(sb.InputError, match="one number for each of its columns"):
        sb.derive("X = [[1, 2, 3], [1, 3, 4]]\nb[j] ~ Flat() for j in 1..2\ny ~ Normal(X b, sd=1)")


def test_a_state_that_is_a_vector():
    (mean,) = sb.derive("""
        s[0] ~ MultivariateNormal([0, 1], covariance=[[1, 0], [0, 1]])
        s[t] ~ MultivariateNormal([s[t-1][1] + s[t-1][2], s[t-1][2]], covariance=[[1, 0], [0, 1]]) for t in 1..1
        z ~ Normal(s[1][1], sd=1)
        observe z = 3
        ask mean(s[1])
    """).answers
    assert [float(x) for x in mean.decimal] == [1 + 2 * 3 / 4, 1 + 2 * 1 / 4]


def test_a_wrong_claim_about_the_variance_is_marked():
    """Some of the mistaken models that are tried have a density with no closed form."""
    report = sb.check(f"""
        a ~ Flat()
        b ~ Flat()
        v ~ Density(1/v, 0, oo)
        x = [1, 2, 3, 4, 5, 6]
        y ~ Normal(a + b (x - mean(x)), variance=v)
        observe y = {Y.tolist()}
        claim posterior(v) = InverseGamma(3, scale=0.168)
    """)
    assert report.claims[0].verdict == "wrong"
