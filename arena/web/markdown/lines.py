"""What the rules for blocks share."""

from markdown_it.rules_block import StateBlock


def line_text(state: StateBlock, number: int) -> str:
    """A line without its indentation, the marks of any block that holds it, or the spaces at its end."""
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()
