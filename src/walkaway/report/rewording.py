"""Blocks with the team's name for the outcome. Sections write of buyers and payments, and this does the rest."""

import copy
import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from walkaway.engine.outcome_wording import OutcomeWording
from walkaway.report.blocks import Block, Code, Exchange, Plot, Table, Title
from walkaway.report.drawing import Figure

_TICK_WIDTH = 20
_LINE_WIDTH = 48


def reworded(block: Block, wording: OutcomeWording) -> Block:
    """Titles, code and conversations are the user's own text, and stay as they are."""

    def visit(value: Any) -> Any:
        if isinstance(value, str):
            return wording.label(value) if isinstance(block, Table) else wording.sentence(value)
        if isinstance(value, list | tuple):
            return list(map(visit, value))
        return reworded(value, wording) if isinstance(value, Block) else value

    match block:
        case Code():
            return block
        case Title():
            return replace(block, subtitle=visit(block.subtitle))
        case Exchange():
            outcome, dot, place = block.caption.partition(" · ")
            return replace(block, caption=wording.label(outcome) + dot + place)
        case Plot():
            return Plot(partial(_draw, block.draw, wording), block.data, visit(block.description))
    changed = copy.copy(block)
    vars(changed).update({name: visit(value) for name, value in vars(block).items()})
    return changed


def _draw(draw: Callable[[Any, Any], None], wording: OutcomeWording, figure: Figure, data: Any) -> None:
    from matplotlib.text import Text

    draw(figure, data)
    # Ticks are written afresh when the figure is saved, so they have to be set on their axis.
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        ticks = [tick.get_text() for tick in axis.get_ticklabels()]
        if (labels := list(map(wording.label, ticks))) != ticks:
            axis.set_ticklabels([textwrap.fill(label, _TICK_WIDTH) for label in labels])
    for text in figure.findobj(Text):
        if (label := wording.label(text.get_text())) != text.get_text():
            text.set_text(textwrap.fill(label, _LINE_WIDTH))
