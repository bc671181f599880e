"""Keeps work in the background from slowing a battle."""

import os
import sys

_NICENESS = 10


def yield_to_battles() -> None:
    """Lowers this process's priority. On Linux, that is of this thread and those that it goes on to start."""
    os.nice(_NICENESS)
    if sys.platform == "linux":  # where a core that has only such work can count as free
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
