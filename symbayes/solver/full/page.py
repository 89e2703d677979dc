"""A whole full page: the problem, the working that `solver.pages` wrote, and a last sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import sympy

from symbayes.solver.full.families import FamilyNotes
from symbayes.solver.full.names import PageNames
from symbayes.solver.full.numbers import decimals_in, with_numbers
from symbayes.solver.inference.summaries import asked
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.wording import CoinWording, Wording
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.board import Board, NamedLaw
from symbayes.solver.short.endings import conclusion
from symbayes.solver.short.notation import choose_notation
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.short.statement import say_what_is_left_open, state, state_data
from symbayes.solver.short.supposing import suppose
from symbayes.solver.views import View
from symbayes.steps.nodes import node
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result, Table, Text, Unshown, Working
from symbayes.steps.step import StatedAnswer
from symbayes.writing.blocks import BookNotation, Conclusion

_MOST_DIGITS = 8
_BETA = Paragraph(("Here ", node(sympy.beta, *sympy.symbols("a b")), " is the Beta function."))


def full_page(
    sheet: Worksheet, working: View, answers: Sequence[StatedAnswer], numerals: NumberStyle, wording: Wording
) -> View:
    """The page for some finished `working`. It has the same steps, in the same order."""
    board, is_coin = Board.plain(sheet, numerals), isinstance(wording, CoinWording)
    observed = len(sheet.graph.model.observations)
    stages = {observed if question.observed is None else question.observed for question in asked(sheet.graph)}
    if not is_coin or (sheet.within and sheet.within.is_given_more):  # its data and tosses have their own words
        choose_notation(board, answers, stages)
    names, notes = PageNames(board, working.outline, answers), FamilyNotes(board, is_coin)
    if sheet.within:
        suppose(board)
    outline = [*(board.blocks if sheet.within else opening(board, wording, stages))]
    of_the_model = notes.of_the_model()
    outline += [*names.caveats(), *(of_the_model if not sheet.within or sheet.within.is_first else ())]
    starts, waiting = list[int](), list[Block]()
    decimals = {} if is_coin else decimals_in(sheet, working.outline)
    for block in working.outline:
        if not isinstance(block, Working | Unshown):  # a note does not break into a run of displays
            outline += waiting
            waiting.clear()
        starts.append(len(outline))
        outline += with_numbers(_worded(board, _with_total_named(block, names)), decimals)
        waiting += [_BETA] if names.shows_beta_first(block) and not is_coin else []
        waiting += notes.after(block)
    outline += waiting
    starts.append(len(outline))
    keeps_fractions = is_coin or numerals.numbers == "fractions"
    outline.append(BookNotation((), names.printed(), None if keeps_fractions else _MOST_DIGITS))
    sentence = () if is_coin else _conclusion(board, answers, max(stages))
    sections = tuple((starts[start], starts[stop]) for start, stop in working.sections)
    return View((*outline, *([Conclusion(sentence)] if sentence else [])), sections, concludes=bool(sentence))


def opening(board: Board, wording: Wording, stages: set[int]) -> list[Block]:
    """The statement of the problem, under its heading."""
    _state(board, wording, stages)
    return [Heading(("The model",)), *board.blocks]


def _state(board: Board, wording: Wording, stages: set[int]) -> None:
    model = board.graph.model
    if not isinstance(wording, CoinWording):
        state(board)
        for start, stop in pairwise(sorted({0, *stages, len(model.observations)})):
            state_data(board, model.observations[start:stop], is_first=not start)
            if stop < len(model.observations):
                board.say("Call all that has been seen so far ", board.sheet.given(stop).evidence, ".")
        say_what_is_left_open(board)
        return
    bias = model.variables[0].symbol
    board.say("A coin lands heads with unknown probability ", bias, ". A toss counts as 1 for heads and 0 for tails.")
    board.begin_section()
    state(board)
    if tosses := [wording.data(seen) for seen in model.observations if seen.draws]:
        board.say("We observe ", *joined(tosses), ".")
    for _, count in model.missing:
        board.say(f"{count:,} more toss{'es are' if count > 1 else ' is'} missing.")


def _with_total_named(block: Block, names: PageNames) -> Block:
    """A table's total has its name beside it if a later line uses that."""
    totals = [cell.steps[0].before for cell in block.footer if isinstance(cell, Result)] if type(block) is Table else []
    if type(block) is Table and totals and totals[0] in names.used:
        return replace(block, footer=(("Total, ", totals[0]), *block.footer[1:]))
    return block


def _worded(board: Board, block: Block) -> Block:
    """A block with yes-or-no variables in words, as the statement has them."""
    if not board.events:
        return block
    if isinstance(block, Heading | Paragraph):
        return replace(block, text=board.text(block.text))
    if isinstance(block, Table):
        return replace(block, rows=tuple(tuple(_labelled(board, block.header, row)) for row in block.rows))
    return block


def _labelled(board: Board, header: Sequence[Text], row: Sequence[Cell]) -> Iterator[Cell]:
    for (x, *_), cell in zip(header, row, strict=True):
        yield board.label(x, board.read(cell[0])) if x in board.events and isinstance(cell, tuple) else cell


def _conclusion(board: Board, answers: Sequence[StatedAnswer], observed: int) -> Text:
    """The last sentence, unless it would need a number that no step has."""
    sheet = board.sheet
    laws = ((answer.name, answer.family) for answer in answers if answer.family is not None)
    board.laws.update((name, NamedLaw(law)) for name, law in laws if law.family != "Table")
    questions, written, sheet.questions = sheet.questions, len(sheet.outline), sheet.given(observed)
    found: list[Text] = [()]
    board.attempt(lambda: found.append(conclusion(board, asked(sheet.graph), answers)))
    sheet.questions = questions
    return found[-1] if len(sheet.outline) == written else ()
