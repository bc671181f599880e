"""What a battle may take next. These rules need no browser, database or clock."""

from arena.config import Limits
from arena.errors import RefusedError
from arena.records import Battle, State, Ticket, storable


def checked_prompt(prompt: object, limits: Limits) -> str:
    """The text to store and send, from whatever a page sent."""
    if not isinstance(prompt, str) or not prompt.strip():
        raise RefusedError("Type a prompt first.")
    if len(prompt) > limits.prompt_chars:
        raise RefusedError(
            f"That prompt is too long: it has {len(prompt):,} characters, and the limit is {limits.prompt_chars:,}."
        )
    return storable(prompt).strip("\r\n").rstrip()


def check_ready(battle: Battle, ticket: Ticket) -> None:
    """Refuses a vote or a follow-up unless the answers are whole, and the page was showing all of them."""
    if not battle.state.is_open:
        raise RefusedError("That battle is over. Start a new one.")
    if ticket != battle.ticket:
        raise RefusedError("This battle went on in another tab. Here is the whole of it.")
    if battle.state is State.ANSWERING:
        raise RefusedError("Wait until both answers are complete.")


def check_follow_up(battle: Battle, ticket: Ticket, limits: Limits) -> None:
    """Refuses a follow-up unless the battle is ready, and has a turn left."""
    check_ready(battle, ticket)
    if len(battle.turns) >= limits.turns:
        raise RefusedError(f"This battle has reached the limit of {limits.turns} turns. Time to vote!")
