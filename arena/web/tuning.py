"""Settings of the whole process that a busy Gradio page needs. Each was found by profiling 100 battles at once."""

import gc
import os
import sys


def before_gradio() -> None:
    # Otherwise Gradio keeps 10,000 events, and summarises them with pandas after each.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(10**12))
    os.environ.setdefault("GRADIO_ANALYTICS_MAX_EVENTS", "1")
    # It tries to import this, and switch its backend, around every frame. Our charts are drawn in another process.
    sys.modules["matplotlib"] = None  # type: ignore[assignment]
    # SQLite gives up the interpreter at every step, and would wait 5 ms each time to get it back.
    sys.setswitchinterval(0.0002)


def once_serving() -> None:
    """Keeps the collector from walking all of Gradio's objects, which stalls every stream for a second."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000, 10, 20)
