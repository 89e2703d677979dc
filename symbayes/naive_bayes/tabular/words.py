"""Splits texts into words: lower-cased runs of letters, digits or `_`, with any accents that follow their letters.

In a script that puts no spaces between words, each pair of neighbouring characters stands for a word.
"""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.cells import Sparse
from symbayes.tables.arrays import text_array, to_arrow, to_numpy
from symbayes.tables.cells import composed

_ASCII = bytes(
    byte if byte > 127 else ord(chr(byte).lower() if re.fullmatch(r"\w", chr(byte)) else " ") for byte in range(256)
)
_WIDE_GAP = re.compile(r"[^\w\x00-\x7f]+")
# Thai and Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = re.compile(
    "[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]+"
)
_CHARACTER = re.compile(r"\w\W*")  # with its vowel signs


@dataclass(frozen=True)
class WordRules:
    """Which words of a text count: not `stop_words`, and also the runs of up to `ngrams` of the others.

    A word that training shows fewer than `min_count` times is left out of the vocabulary. Without `pairs`, as in a
    saved model of version 1, a run of an unspaced script is one word.
    """

    ngrams: int = 1
    min_count: int = 1
    stop_words: tuple[str, ...] = ()
    pairs: bool = True

    def split(self, texts: pa.Array) -> Sparse:
        """The words and runs of words in each text.

        >>> WordRules(2, stop_words=("a",)).split(text_array(["Win a prize"])).row(0).keys()
        dict_keys(['win', 'prize', 'win prize'])
        """
        words = split_words(texts, self.pairs)
        if self.stop_words:
            stop = set(self.stop_words)
            kept = np.array([key not in stop for key in words.keys], np.bool_)[words.codes]
            words = Sparse(np.append(0, np.cumsum(kept))[words.starts], words.codes[kept], words.keys)
        return words if self.ngrams == 1 else _with_runs(words, self.ngrams)


def _with_runs(words: Sparse, longest: int) -> Sparse:
    """Adds each run of two to `longest` words, as a run one shorter and the word after it."""
    keys, width = list(words.keys), len(words.keys)
    row_of = np.repeat(np.arange(len(words)), words.lengths)
    ends: Array = np.arange(len(row_of))
    rows, codes = [row_of], [words.codes.astype(np.int64)]
    for _ in range(1, longest):
        goes_on = ends + 1 < words.starts[1:][rows[-1]]
        ends = ends[goes_on] + 1
        runs = to_arrow(codes[-1][goes_on] * width + words.codes[ends]).dictionary_encode()
        rows.append(row_of[ends])
        codes.append(to_numpy(runs.indices).astype(np.int64) + len(keys))
        keys += [f"{keys[run // width]} {keys[run % width]}" for run in runs.dictionary.to_pylist()]
    every_row = np.concatenate(rows)
    starts = np.append(0, np.cumsum(np.bincount(every_row, minlength=len(words))))
    return Sparse(starts, np.concatenate(codes)[np.argsort(every_row, kind="stable")], keys)


def split_words(texts: pa.Array, pairs: bool = True) -> Sparse:
    """The words of each text in an Arrow array of large strings.

    >>> words = split_words(text_array(["Win £5, WIN!", "", "Ünï_1"]))
    >>> [[words.keys[code] for code in words.take(slice(row, row + 1)).codes] for row in range(3)]
    [['win', '5', 'win'], [], ['ünï_1']]
    """
    wide = pc.invert(pc.string_is_ascii(texts))
    if wide.true_count:
        lowered = [_WIDE_GAP.sub(_accents_only, composed(text).lower()) for text in texts.filter(wide).to_pylist()]
        if pairs:
            lowered = [_UNSPACED.sub(_pairs, text) for text in lowered]
        texts = pc.replace_with_mask(texts, wide, text_array(lowered))
    _, offsets, letters = texts.buffers()
    spaced = pa.py_buffer(letters.to_pybytes().translate(_ASCII))
    plain = pc.ascii_trim_whitespace(
        pa.Array.from_buffers(texts.type, len(texts), [None, offsets, spaced], 0, texts.offset)
    )
    runs, has_words = pc.ascii_split_whitespace(plain), to_numpy(pc.binary_length(plain)) > 0
    words, starts = runs.values.dictionary_encode(), to_numpy(runs.offsets)
    codes = to_numpy(words.indices)
    if not has_words.all():  # Such a text splits into one empty word.
        codes, starts = np.delete(codes, starts[:-1][~has_words]), starts - np.cumsum(np.append(0, ~has_words))
    return Sparse(starts, codes, words.dictionary.to_pylist())


def _pairs(run: re.Match[str]) -> str:
    characters = _CHARACTER.findall(run[0])
    return f" {' '.join(map(''.join, pairwise(characters))) or run[0]} "


def _accents_only(gap: re.Match[str]) -> str:
    """Keeps the combining marks that follow a letter, as scripts such as Devanagari need, and blanks the rest."""
    if gap.string[gap.start() - 1 : gap.start()].isalpha():
        for length, sign in enumerate(gap[0]):
            if not unicodedata.category(sign).startswith("M") or "\ufe00" <= sign <= "\ufe0f":
                return gap[0][:length] + " "
        return gap[0]
    return " "
