"""How much working a Naive Bayes page shows, and how it writes numbers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from symbayes import limits
from symbayes.errors import InputError

if TYPE_CHECKING:
    from symbayes.naive_bayes.smoothing import Fitted

_CHOICES = {"working": ("short", "full", "none"), "numbers": ("auto", "fractions", "decimals")}


@dataclass(frozen=True)
class Style:
    """The options `--digits`, `--working` and `--numbers`."""

    digits: int = 4
    working: str = "short"
    numbers: str = "auto"

    def __post_init__(self) -> None:
        if not isinstance(self.digits, int) or not 1 <= self.digits <= limits.DIGITS:
            raise InputError(
                f"digits must be a whole number from 1 to the limit of {limits.DIGITS:,}, not {self.digits!r}."
            )
        for name, (*others, last) in _CHOICES.items():
            if (value := getattr(self, name)) not in _CHOICES[name]:
                raise InputError(f"{name} must be {', '.join(others)} or {last}, not {value!r}.")

    @property
    def is_full(self) -> bool:
        return self.working == "full"

    def has_decimals(self, fitted: "Fitted") -> bool:
        """Whether a page writes 1.25 for 5/4, as it does where the rows' weights are such numbers."""
        weights = fitted.counts.class_weights.values()
        return not self.has_fractions(False) and any(weight.denominator > 1 for weight in weights)

    def has_fractions(self, are_short: bool) -> bool:
        """Whether probabilities are written as fractions. Left to the page, they are if they `are_short`."""
        return self.numbers == "fractions" or (self.numbers == "auto" and (are_short or self.is_full))
