"""Random one-parameter models against a fine grid, with densities from SciPy."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import symbayes as sb

GRID = (np.arange(40_000) + 0.5) / 40_000
PRIORS = {
    "Beta(2, 3)": stats.beta(2, 3).pdf(GRID),
    "Beta(2.5, 1.5)": stats.beta(2.5, 1.5).pdf(GRID),
    "Uniform(0.2, 0.9)": stats.uniform(0.2, 0.7).pdf(GRID),
    "Triangular(0, 0.3, 1)": stats.triang(0.3).pdf(GRID),
    "Histogram([0, 0.2, 0.5, 1], [3, 1, 2])": np.select([GRID < 0.2, GRID < 0.5], [3 / 0.2, 1 / 0.3], 2 / 0.5) / 6,
    "Mixture(Beta(2, 9): 1, Uniform(0.5, 1): 3)": stats.beta(2, 9).pdf(GRID) / 4 + (GRID > 0.5) * 1.5,
    "Truncated(Normal(0.4, sd=0.2), 0, 1)": stats.truncnorm(-2, 3, 0.4, 0.2).pdf(GRID),
    "Density(abs(x - 1/2), 0, 1)": 4 * abs(GRID - 0.5),
}
# Each likelihood, with its SciPy twin and some observations.
LIKELIHOODS = {
    "Binomial(8, x)": (stats.binom(8, GRID), [0, 3, 8]),
    "Binomial(8, 0.1 + 0.7x)": (stats.binom(8, 0.1 + 0.7 * GRID), [1, 6]),
    "Poisson(5x)": (stats.poisson(5 * GRID), [0, 2, 4]),
    "Geometric(x, start=1)": (stats.geom(GRID), [1, 3]),
    "Exponential(rate=2x)": (stats.expon(scale=1 / (2 * GRID)), [0.5, 2]),
    "Normal(x, sd=0.3)": (stats.norm(GRID, 0.3), [0.1, 0.8]),
    "Uniform(0, x)": (stats.uniform(0, GRID), [0.25, 0.6]),
    "Bernoulli(if x > 0.4 then 0.9 else x)": (stats.bernoulli(np.where(GRID > 0.4, 0.9, GRID)), [0, 1]),
}


def expected_answers(joint, forecast, cut):
    weights = joint / joint.sum()
    mean, by_height = weights @ GRID, np.argsort(-weights)
    densest = np.sort(by_height[: np.searchsorted(np.cumsum(weights[by_height]), 0.7)])
    edges = np.flatnonzero(np.diff(densest) > 1)
    return {
        "evidence()": joint.mean(),
        "mean(x)": mean,
        "sd(x)": np.sqrt(weights @ GRID**2 - mean**2),
        "mean(max(x - 0.45, 0))": weights @ np.maximum(GRID - 0.45, 0),
        "P(x < 0.35 or x > 0.7)": weights @ ((GRID < 0.35) | (GRID > 0.7)),
        "P(x > 0.75 | x > 0.65)": weights @ (GRID > 0.75) / (weights @ (GRID > 0.65)),
        "quantile(x, 0.3)": GRID[np.searchsorted(np.cumsum(weights), 0.3)],
        f"P(z <= {cut})": weights @ forecast.cdf(cut),
        "mode(x)": GRID[by_height[0]],
        "hdi(x, 0.7)": np.sort(GRID[[densest[0], *densest[edges], *densest[edges + 1], densest[-1]]]),
    }


@given(st.sampled_from(list(PRIORS)), st.sampled_from(list(LIKELIHOODS)), st.booleans(), st.data())
def test_agrees_with_a_grid(prior, likelihood, is_censored, data):
    peer, values = LIKELIHOODS[likelihood]
    seen, bound = data.draw(st.sampled_from(values)), data.draw(st.sampled_from(values))
    joint = PRIORS[prior] * (peer.pmf if hasattr(peer.dist, "pmf") else peer.pdf)(seen)
    joint = joint * peer.cdf(bound) if is_censored else joint
    expected = expected_answers(joint, peer, bound)
    question = data.draw(st.sampled_from(list(expected)))
    has_level_top = np.isclose(joint, joint.max(), rtol=1e-9).sum() > 100 or len(np.unique(joint)) < len(GRID) * 0.4
    assume(not (question[:3] in ("mod", "hdi") and (has_level_top or "if" in likelihood)))
    censoring = f"observe y <= {bound}" if is_censored else ""
    model = f"x ~ {prior}\ny ~ {likelihood}\nz ~ {likelihood}\nobserve y = {seen}\n{censoring}\nask {question}"
    (answer,) = sb.derive(model, digits=8).answers
    found = np.ravel(np.array(answer.decimal, dtype=float))
    assert answer.status in ("proved", "enclosed")
    assert found[: np.size(expected[question])] == pytest.approx(expected[question], abs=1e-4, rel=1e-4)
