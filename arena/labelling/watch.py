"""Labels an arena's battles as they come, until its input ends. `BackgroundLabeller` runs this."""

import asyncio
import json
import os
import signal
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

from arena.errors import SetupError
from arena.labelling.encoder import Encoder
from arena.labelling.labeller import Labeller
from arena.labelling.topics import TopicKeeper
from arena.labels.examples import Examples
from arena.priority import yield_to_battles
from arena.store import Store, StoreError
from arena.store.job_lock import Job, job_lock

_POLL_SECONDS = 2
_REST_OVER_WORK = 20  # for the topics, which are gone over as a whole


async def work_behind_battles(store: Store) -> None:
    """Lowers the priority of all but the thread that writes, which votes would otherwise wait for on a busy machine."""
    await store.write(lambda: None)  # which starts that thread
    yield_to_battles()


async def watch(store: Store, examples: Examples, fewest_voters: int) -> None:
    """Only its first pass labels anything again, so that it undoes no later `arena label` with other categories."""
    await work_behind_battles(store)
    encoder = Encoder(on_download=lambda remark: print(remark, file=sys.stderr))
    labeller = Labeller(examples, encoder)
    keeper = TopicKeeper(store, encoder, fewest_voters)
    labelled_at = topics_at = None
    topics_rest_until = 0.0
    while True:
        activity = store.labels.activity()
        with job_lock(store.path, Job.LABEL):
            if activity != labelled_at:
                await labeller.label(store, labeller.scope(outdated=labelled_at is None))
                labelled_at = activity
            if activity != topics_at and time.monotonic() >= topics_rest_until:
                started = time.thread_time()
                await keeper.update()
                topics_at = activity
                topics_rest_until = time.monotonic() + _REST_OVER_WORK * (time.thread_time() - started)
        await asyncio.sleep(_POLL_SECONDS)


def main(database: Path) -> None:
    """The first line of its input has the settings."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the arena, which then ends this
    settings = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_input, daemon=True).start()
    try:
        with job_lock(database, Job.WATCH), closing(Store(database)) as store:
            asyncio.run(watch(store, Examples.of(settings["categories"]), settings["topic_voters"]))
    except (SetupError, StoreError) as error:
        sys.exit(f"Error: {error}")


def _end_with_the_input() -> None:
    """The arena's end closes it, however that comes. A transaction that is cut short is undone."""
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
