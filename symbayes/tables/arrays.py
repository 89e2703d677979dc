"""Between Arrow and NumPy by buffers. Arrow's own converters import pandas, which doubles a short run's time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """A view of an array of numbers or booleans that has no nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(np.bool_)
    return np.from_dlpack(array)


def to_arrow(array: NDArray[Any]) -> pa.Array:
    if array.dtype == np.bool_:
        return to_arrow(array.view(np.uint8)).cast(pa.bool_())
    data = pa.py_buffer(np.ascontiguousarray(array))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, data])


def matches(texts: pa.Array, pattern: str) -> Mask:
    """Which texts are wholly matched by a regular expression."""
    return to_numpy(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def letters_of(texts: pa.Array) -> bytes:
    """All the bytes that an array of text holds, for a quick test of whether a character occurs at all."""
    return bytes(texts.buffers()[2] or b"")


def text_array(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.Array.from_buffers(
        pa.large_string(), len(encoded), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )
