"""The integrals and sums that the checker takes on trust. Each is tested against mpmath, and listed in docs/proved.md.

An identity is a function from its variable and parameters to an `ClosedForm`.
"""

from collections.abc import Callable

import sympy

from symbayes.model.identities import integrals, series
from symbayes.model.identities.conditions import ClosedForm

Identity = Callable[..., ClosedForm]

TITLES: dict[Identity, str] = {
    integrals.beta_integral: "the Beta integral",
    integrals.incomplete_beta: "the incomplete Beta integral",
    integrals.beta_prime: "the Beta integral of the second kind",
    integrals.logistic_integral: "the Beta integral in log-odds",
    integrals.gamma_integral: "the Gamma integral",
    integrals.gaussian_integral: "the Gaussian integral",
    integrals.log_normal: "the log-normal integral",
    integrals.student_integral: "Student's integral",
    integrals.incomplete_student: "Student's incomplete integral",
    integrals.dirichlet_integral: "the Dirichlet integral",
    integrals.beta_comparison: "the sum that compares two Betas",
    integrals.gamma_comparison: "the integral that compares two Gammas",
    integrals.gaussian_comparison: "the integral that compares two normals",
    integrals.beta_log_moment: "the derivative of the Beta integral",
    integrals.gamma_log_moment: "the derivative of the Gamma integral",
    integrals.beta_log_product: "the second derivative of the Beta integral",
    integrals.gamma_log_square: "the second derivative of the Gamma integral",
    integrals.frullani_integral: "Frullani's integral",
    series.geometric_series: "the geometric series",
    series.logarithmic_series: "the logarithmic series",
    series.exponential_series: "the exponential series",
    series.binomial_theorem: "the binomial theorem",
    series.binomial_moment: "a derivative of the binomial theorem",
    series.binomial_series: "the binomial series",
    series.telescoping_sum: "a telescoping sum",
    series.power_sum: "sums of powers",
    series.zeta_sum: "harmonic and zeta sums",
}
FINITE_SUMS = {
    sympy.betainc_regularized: "the incomplete Beta function as a finite sum",
    **dict.fromkeys((sympy.uppergamma, sympy.lowergamma), "the incomplete Gamma function as a finite sum"),
}
"""With whole parameters, the algebra writes these functions out."""
BY_NAME = {identity.__name__: identity for identity in TITLES}
