"""Shows the engines starting: a spinner each on a terminal, and a line now and then in a log."""

import time
from typing import Self

from rich.console import Console
from rich.progress import Progress as Spinners
from rich.progress import SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Column

from ranking.toolkit import for_terminal
from serving.toolkit import Launch, Progress

_LINE_EVERY_SECONDS = 15
_STATUS_CHARS = 200


class StartupDisplay:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        self._spinners = Spinners(
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)),
            console=self._console,
            transient=True,
            expand=True,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[Launch, TaskID] = {}
        self._said: dict[Launch, float] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._tasks:
            self._spinners.stop()
            self._tasks.clear()

    def report(self, progress: Progress) -> None:
        """Shows how far one engine has come."""
        launch = progress.launch
        now = time.monotonic()
        if launch not in self._tasks:
            self._console.print(f"Starting {launch.model} with {launch.engine}. The first run downloads it.")
            self._spinners.start()
            self._tasks[launch] = self._spinners.add_task("")
            self._said[launch] = now
        status = f"{launch.model}: {for_terminal(progress.last_line[:_STATUS_CHARS]) or 'loading'}"
        self._spinners.update(self._tasks[launch], description=status, visible=not progress.ready)
        if progress.ready:
            self._console.print(f"{launch.model} is ready.")
        elif not self._console.is_terminal and now - self._said[launch] > _LINE_EVERY_SECONDS:
            self._console.print(status)
            self._said[launch] = now
