"""Runs a command until standard input closes, then ends it with all of its children.

The launcher holds the other end of that pipe, and the kernel closes it however the launcher dies. So no engine is
left holding a GPU, even after `kill -9`. This process must lead a process group of its own.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_GRACE_SECONDS = 10  # between SIGTERM and SIGKILL


def main(command: list[str]) -> None:
    """Runs the command, and kills this whole process group once it has exited or standard input has closed."""
    group = os.getpid()
    engine = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # so as to outlast the SIGTERM that it sends to its own group

    def end_when_stdin_closes() -> None:
        sys.stdin.read()
        os.killpg(group, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            engine.wait(_GRACE_SECONDS)
        engine.kill()

    threading.Thread(target=end_when_stdin_closes, daemon=True).start()
    engine.wait()
    os.killpg(group, signal.SIGKILL)  # workers that outlived their engine


if __name__ == "__main__":
    main(sys.argv[1:])
