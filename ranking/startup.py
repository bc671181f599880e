"""Keeps Python's garbage collector off what the libraries make as they are imported, none of which is garbage.

Left to itself, it goes through those objects again and again, and once more at exit: a third of a command's start-up.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Leaves the collector as it found it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this makes the new objects old, which spares them the next collection
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


def keep_what_is_imported() -> None:
    """Exempts every object so far from collection. That is for a command to decide, and never for a library."""
    gc.freeze()
