"""What the scripted models say in the load benchmark, and the process that serves it."""

import multiprocessing
import re
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from tests.support.scripted import Script, ScriptedServer, tokens_of

MODELS = ("ash", "birch")
TOKENS, PACE = 200, 40


@dataclass(frozen=True)
class Workload:
    """Without `answers`, each is 200 words. They come at 40 words a second, or each in so many `seconds`."""

    answers: tuple[str, ...] = ()
    seconds: float | None = None

    def script(self, side, prompt):
        """Each numbered prompt has answers of its own, so that none is rendered from a cache."""
        found = re.fullmatch(r"Prompt (\d+)", prompt)
        if found is None:
            return Script("A warm-up, with `code`.\n\n```python\npass\n```")
        number = int(found[1])
        text = f"{self._text(number, side)}\n\n{number:09}{side}"
        return Script(text, pause=1 / PACE if self.seconds is None else self.seconds / len(tokens_of(text)))

    def least_seconds(self, prompt):
        """How long the slower model takes."""
        scripts = [self.script(side, prompt) for side in (0, 1)]
        return max(script.pause * len(tokens_of(script.text)) for script in scripts)

    def _text(self, number, side):
        if self.answers:
            return self.answers[(2 * number + side) % len(self.answers)]
        word = ("lorem", "ipsum")[side]
        return "".join(f"**{word}**.\n\n" if n % 40 == 39 else f"{word} " for n in range(TOKENS - 1))


class _Forgetful:
    def append(self, _):
        pass


def _serve(pipe, workload):
    scripts = {name: partial(workload.script, side) for side, name in enumerate(MODELS)}
    with ScriptedServer(**scripts) as server:
        server.requests = server.headers = _Forgetful()
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def serving(workload):
    """Gives the URL of the models, which run in a process of their own."""
    ours, theirs = multiprocessing.Pipe()
    models = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs, workload), daemon=True)
    models.start()
    theirs.close()  # or we would wait for ever on a server that has died
    try:
        yield ours.recv()
    finally:
        ours.send(None)
        models.join()
