"""Every limit on input, in one place. docs/limits.md explains them.

Those on the arithmetic are set in `budget`, so that the checker need not import the rest.
"""

from symbayes.budget import CASES as CASES
from symbayes.budget import EXTRA_BITS as EXTRA_BITS
from symbayes.budget import NUMBER_DIGITS as NUMBER_DIGITS
from symbayes.budget import POLYNOMIAL_DEGREE as POLYNOMIAL_DEGREE
from symbayes.budget import SUM_TERMS as SUM_TERMS

DIGITS = 1_000
"""Significant digits of a decimal."""

SHOWN_UPDATES = 20_000
"""Observations taken one at a time under `--steps all`."""

ROW_CHARACTERS = 16_000_000
"""Characters in one row of a text table."""

SAVED_BYTES = 500_000_000
"""Bytes of a saved derivation."""

SAVED_EXPRESSION_LENGTH = 20_000_000
"""Characters of one expression in a saved derivation."""

SAVED_EXPRESSION_DEPTH = 100
"""Nested brackets of one expression in a saved derivation."""

TIE_BITS = 4_096
"""Precision at which two irrational Naive Bayes scores that still cannot be told apart count as tied."""

MODEL_CHARACTERS = 20_000_000
"""Characters in one model."""

MODEL_PARTS = 100_000
"""Names, numbers and signs in a model's formulas, as typed or with definitions written out. Data are counted apart."""

INDEXED_ITEMS = 100_000
"""Items of all the indexed variables and definitions in one model."""

INDEXED_PARTS = 5_000_000
"""Names, numbers and signs in the formulas of those items, written out."""

LISTED_VALUES = 1_000_000
"""Values in the lists of one model, with the different values in its columns."""

LISTED_CASES = 20_000
"""Entries of one Table or Categorical distribution."""

NETWORK_CELLS = 5_000_000
"""Probabilities in one network file."""

TABLE_CELLS = 4_000_000
"""Cells of the largest table in variable elimination, before a variable is summed out of it."""

TIED_PATHS = 20
"""Paths listed for a joint mode, where several tie."""

NESTING = 100
"""Depth to which a formula nests, with its definitions written out."""

CELL_DIGITS = 400
"""Digits of a number in a table, counting those that its exponent stands for."""

LABELS = 500_000
"""Distinct labels in one column of a table."""

CLASSES = 1_000
"""Classes in a table."""

COUNTED_CELLS = 50_000_000
"""Classes of a table times the labels or words of one of its columns."""

NGRAMS = 5
"""Words in a run that counts as one word."""

QUANTILES = 1_000
"""Equal groups that a column is cut into."""

BETA_SHAPE = 10**18
"""Either parameter of the Beta posterior of a table's entry, and its reciprocal."""

VARIED_RANGE = 10**18
"""Values in the range of one `vary` line."""

FRACTION_BITS = 4_000_000
"""Bits of a Naive Bayes score that `predict_proba_exact` multiplies out; a larger one stays a SymPy expression."""

DENSE_TABLE_CELLS = 50_000_000
"""Cells of a CategoricalNB attribute that has a column for every code up to the highest."""

SYMBOLS = 200
"""Assumed symbols in one model."""

SIMULATED_TOSSES = 10_000_000
"""Tosses of one simulated coin."""

EXPANDED_DEGREE = 50_000
"""Degree of a posterior that is asked for as a polynomial, or with its constant written out."""

COQ_DEGREE = 1_000
"""Degree of a posterior in a Coq proof."""

COQ_PRIOR_DEGREE = 50
"""Degree of a prior in a Coq proof, leaving out its powers of h and 1 − h."""

COQ_DEGREE_SUM = 5_500
"""Degrees of all the posteriors in a Coq proof, added up."""

COQ_DIGITS = 6_000
"""Digits of the coefficients of all the densities in a Coq proof, added up."""

COQ_NUMBER_DIGITS = 1_000
"""Digits of one number in a Coq proof."""

VARIANTS = 5_000
"""Variants in one class set."""

REDRAWS = 1_000
"""Draws in a row that give no new, valid variant. One that is unsupported or past a limit counts as 25."""

SHEET_ROWS = 200
"""Rows of a table that a Naive Bayes exercise prints."""

VERIFY_SECONDS = 8
"""Seconds that `verify` gives each step by default, plus five for each megabyte of the file."""

VERIFY_MEGABYTES = 500
"""Megabytes of memory that `verify` gives its checker, plus 40 for each megabyte of the file."""

MOST_VERIFY_SECONDS = 1_000_000
"""Seconds that `verify --seconds` may give each step."""

DIAGNOSIS_SECONDS = 30
"""Seconds of processor time that `check` spends on the likely mistakes behind all the wrong claims of one model."""

SOLVE_SECONDS = 60
"""Seconds of processor time to solve, check and render one model to 50 digits; more digits get more, in proportion."""
