import pytest

import symbayes as sb


@pytest.mark.parametrize(
    ("model", "error", "words"),
    [
        (
            "p ~ Beta(1, 1); y ~ Binomial(3, p); observe y = 5",
            sb.InputError,
            ["line 3", "y = 5", "outside the support"],
        ),
        (
            "r ~ Gamma(1, rate=1); y ~ Poisson(r); observe y = [2, 1.5]",
            sb.InputError,
            ["line 3", "outside the support"],
        ),
        ("x ~ Normal(0, sd=1); y ~ Normal(0, sd=1); ask mean(x/y)", sb.InputError, ["does not exist"]),
        ("x ~ Normal(0, sd=1); y ~ Poisson(2); ask mean(x/y)", sb.InputError, ["does not exist", "division by zero"]),
        ("x ~ Normal(0, sd=1); y ~ Normal(0, sd=1); ask mean(x log(y))", sb.InputError, ["logarithm of a negative"]),
        ("m ~ Normal(0, sd=1); z ~ Normal(m, sd=1); ask mean(z/m)", sb.InputError, ["does not exist"]),
        ("x ~ Beta(1, 1); y ~ Beta(1, 1); ask mean((x - y)/(x + y)^3)", sb.InputError, ["does not exist"]),
        ("x ~ Beta(1, 1); y ~ Beta(1, 1); ask mean((x - y)/(x + y)^4)", sb.InputError, ["does not exist"]),
        ("c ~ Bernoulli(1/2); y ~ Pareto(shape=1, minimum=1); ask mean((2c - 1) y)", sb.InputError, ["does not exist"]),
        ("c ~ Bernoulli(1/2); y ~ Pareto(shape=1, minimum=1); ask mean(2c y - y)", sb.InputError, ["does not exist"]),
        ("x ~ Normal(0, sd=1); y ~ Beta(1, 1); ask mean(if x > 0 then 1/y else -1/y)", sb.InputError, ["not exist"]),
        ("x ~ Beta(1, 1); y ~ Exponential(rate=1); ask mean(x/y - 1/(4y))", sb.InputError, ["does not exist"]),
        ("r ~ Gamma(1, rate=1); z ~ Exponential(rate=r); ask mean(z - 1/r)", sb.InputError, ["does not exist"]),
        ("y ~ Beta(1, 1); z ~ Uniform(-1, 1); x ~ Point(z/y); ask mean(x)", sb.InputError, ["does not exist"]),
        ("y ~ Beta(1, 1); z ~ Uniform(-1, 1); ask mean(z choose(y - 1, 1/2))", sb.InputError, ["exist"]),
        ("b ~ StudentT(3, location=0, scale=1); a ~ Normal(0, sd=1); ask mean((a b)^3)", sb.InputError, ["not exist"]),
        ("a ~ Uniform(0, 2); y ~ Density(y^(-a), 0, 1); ask P(y < 2)", sb.InputError, ["line 2", "infinite"]),
        ("a ~ Poisson(1); y ~ Density(a y, 0, 1); ask P(y < 1/2)", sb.InputError, ["line 2", "division by zero"]),
        ("x ~ Uniform(-1, 1); ask mean((sqrt(x^2) - x)/(sqrt(x^2) - x))", sb.InputError, ["division by zero"]),
        ("p ~ Dirichlet([1, 2]); ask mean((p[1] + p[2] - 1)/(p[1] + p[2] - 1))", sb.InputError, ["division by zero"]),
        ("k ~ Poisson(2); ask mean(gamma(k/2 - 3)/gamma(k/2 - 3))", sb.InputError, ["pole"]),
        ("y ~ Normal(0, sd=1); observe y = (1 -2 -3); ask evidence()", sb.InputError, ["ambiguous", "1, -2"]),
        ("k ~ Poisson(2); ask mean(choose(k, 2)/choose(k + 1, 2))", sb.Unsupported, ["zeros of binomial"]),
        (
            "k ~ Table(1: 1, 3: 1); y ~ Mixture(Truncated(Uniform(0, k), 2, 3): 1, Point(0): 1); ask P(y >= 0)",
            sb.InputError,
            ["line 2", "leaves it some values", "k = 1"],
        ),
        ("n ~ Geometric(1/3, start=1); ask mean((-2)^n)", sb.Unsupported, ["cannot show", "exists"]),
        ("assume a > 0; p ~ Dirichlet([a, a, 1]); ask density(p[3], 1)", sb.Unsupported, ["no guaranteed method"]),
        ("p ~ Dirichlet([1, 1/2, 3]); ask mode(p)", sb.InputError, ["no mode"]),
        ("assume a > 0; h ~ Density((a + h^2)^33, 0, 1); ask mean(h)", sb.Unsupported, ["no closed form"]),
        ("p ~ Uniform(0, 2); y ~ Bernoulli(p); observe y = 1", sb.InputError, ["line 2", "Bernoulli needs p <= 1"]),
        ("m ~ Normal(0, sd=-1)", sb.InputError, ["line 1", "Normal needs sd > 0"]),
        ("t ~ Uniform(0, 3); y ~ Density(1 + t y, -1, 1); observe y = 0.2", sb.InputError, ["line 2", "negative"]),
        ("p ~ Beta(1, 1); y ~ Binomial(2.5, p); observe y = 1", sb.InputError, ["whole number"]),
        ("t ~ Uniform(0, 1); y ~ Uniform(0, t); observe y = 2", sb.InputError, ["line 3", "evidence is 0"]),
        ("p ~ Density(1/(p(1 - p)), 0, 1); y ~ Bernoulli(p); observe y = 1", sb.InputError, ["posterior is improper"]),
        ("m ~ Density(1, -oo, oo); y ~ Normal(m, sd=1); observe y = 1; ask evidence()", sb.InputError, ["no evidence"]),
        ("m ~ Density(1, -oo, oo); ask mean(m)", sb.InputError, ["improper"]),
        ("m ~ StudentT(1, location=0, scale=1); ask mean(m)", sb.InputError, ["does not exist"]),
        ("p ~ Beta(1, 1); ask bayes_factor(p^2 = 1/4)", sb.InputError, ["prior probability zero"]),
        ("p ~ Beta(1, 1); ask P(p > 0.3 | p^2 = 1/4)", sb.InputError, ["probability zero"]),
        ("p ~ Beta(1, 1); ask quantile(p, 95)", sb.InputError, ["between 0 and 1"]),
        ("p ~ Beta(1, 1); ask hdi(p, 0.5)", sb.Unsupported, ["level"]),
        ("assume a > 0; v ~ InverseGamma(a, scale=1); ask mean(v)", sb.Unsupported, ["assume a > 1"]),
    ],
)
def test_each_fault_has_its_own_message(model, error, words):
    with pytest.raises(error) as refusal:
        sb.derive(model.replace("; ", "\n"))
    assert [word for word in words if word not in str(refusal.value)] == []


def test_an_output_never_overwrites_a_table_that_the_model_reads(tmp_path, capsys):
    from symbayes.cli.app import exit_code

    (tmp_path / "calls.txt").write_text("calls\n3\n")
    (tmp_path / "m.bayes").write_text('r ~ Gamma(1, rate=1)\ny ~ Poisson(r)\nobserve y = column("calls.txt", "calls")')
    assert exit_code(["derive", str(tmp_path / "m.bayes"), "-o", str(tmp_path / "calls.txt")]) == 2
    assert (tmp_path / "calls.txt").read_text() == "calls\n3\n"
