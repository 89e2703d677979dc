"""Every limit on input, in one place. docs/limits.md explains them."""

DIGITS = 1_000
"""Significant digits of a decimal."""

NUMBER_DIGITS = 10_000
"""Digits of one number that a user types or builds with powers."""

POLYNOMIAL_DEGREE = 2_000
"""Degree to which a polynomial is multiplied out."""

SHOWN_UPDATES = 20_000
"""Observations taken one at a time under `--steps all`."""

CASES = 5_000
"""Separate cases (hypotheses, bins, mixture components) in one distribution."""

SUM_TERMS = 2_000_000
"""Terms added up for one enclosed sum."""

EXTRA_BITS = 16_384
"""Bits of working precision, beyond the digits asked for, that may be spent on cancellation."""

ROW_CHARACTERS = 16_000_000
"""Characters in one row of a text table."""

SAVED_EXPRESSION_LENGTH = 20_000_000
"""Characters of one expression in a saved derivation."""

SAVED_EXPRESSION_DEPTH = 100
"""Nested brackets of one expression in a saved derivation."""

TIE_BITS = 4_096
"""Precision at which two irrational Naive Bayes scores that still cannot be told apart count as tied."""
