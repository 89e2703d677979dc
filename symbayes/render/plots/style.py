"""The look that all charts share. Text is never read as mathtext, so labels show as typed."""

import textwrap
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from symbayes.render.fonts import FONT_ADVICE
from symbayes.render.layout.boxes import printable

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
GREY = "#777777"
_LETTERS_PER_INCH = 12.5

_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Malgun Gothic",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)


class Room(NamedTuple):
    """The width that a chart has, in inches. Its legend goes underneath, or else beside it in so many rows."""

    width: float = 6.4
    rows_beside: int = 0


AMPLE = Room()


@cache
def _families() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _CJK_FONTS if name in installed)]


def text_style(size: int = 10) -> dict[str, Any]:
    return {"parse_math": False, "usetex": False, "fontfamily": _families(), "fontsize": size}


def wrapped(text: str, width: int) -> str:
    """A label on at most three lines. A letter that no font has is spelt out, so that labels can be told apart."""
    text = printable(text)
    if not text.isascii():
        fonts = [get_font(findfont(FontProperties(family=[name]))) for name in _families()]
        missing = {ord(c): ascii(c)[1:-1] for c in text if not any(font.get_char_index(ord(c)) for font in fonts)}
        if missing:
            warnings.warn(f"The plot has no font for some letters, so it spells them out. {FONT_ADVICE}", stacklevel=1)
            text = text.translate(missing)
    return textwrap.fill(text, width, max_lines=3, placeholder="…")


def finish(
    ax: Axes,
    entries: Sequence[tuple[Artist, str]],
    title: str = "",
    x: str = "",
    y: str = "",
    room: Room = AMPLE,
    heading: str = "",
) -> None:
    """Adds the labels, and a legend outside the axes, where it hides nothing. `heading` is the legend's."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(wrapped(title, int(9.4 * room.width)), **text_style(11))
    ax.set_xlabel(wrapped(x, int(11 * room.width)), **text_style())
    ax.set_ylabel(y, **text_style())
    if entries:
        letters = int(_LETTERS_PER_INCH * room.width)
        labels = [wrapped(label, min(32, letters - 6)) for _, label in entries]
        widths = [8 + max(map(len, text.split("\n"))) for text in labels]
        columns = len(labels) if sum(widths) <= letters else max(1, letters // max(widths))
        below = 3.6 + 1.3 * ax.get_xlabel().count("\n")
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": below}
        if room.rows_beside:
            columns, has_two_axes = -(-len(labels) // room.rows_beside), len(ax.figure.axes) > 1
            place = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "borderaxespad": 5.5 if has_two_axes else 1}
        if room != AMPLE:
            place |= {"labelspacing": 0.25, "columnspacing": 1, "handlelength": 1.6, "borderpad": 0}
        legend = ax.legend([artist for artist, _ in entries], labels, frameon=False, ncols=columns, **place)
        legend.set_title(wrapped(heading, min(40, letters)))
        for text in (*legend.get_texts(), legend.get_title()):
            text.set(**text_style(9))
