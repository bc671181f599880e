"""Keeps a process beside the arena that labels its battles, if the config asks for one."""

import asyncio
import json
import logging
from pathlib import Path

from arena.children import child_process
from arena.config import Config

_REST_AFTER_FAILURE_SECONDS = 300

_log = logging.getLogger(__name__)


class BackgroundLabeller:
    def __init__(self, database: Path) -> None:
        self._database = database
        self._settings: str | None = None
        self._task: asyncio.Task[None] | None = None

    async def follow(self, config: Config) -> None:
        """Starts, restarts or ends the process, if its settings have changed."""
        settings = json.dumps({"categories": config.categories, "topic_voters": config.labels.topic_voters})
        wanted = settings if config.labels.background else None
        if wanted != self._settings:
            await self.close()
            self._settings = wanted
            self._task = asyncio.create_task(self._keep_running(wanted)) if wanted else None

    async def close(self) -> None:
        if task := self._task:
            task.cancel()
            await asyncio.wait([task])

    async def _keep_running(self, settings: str) -> None:
        while True:
            try:
                fault = f"it ended with status {await self._run(settings)}"
            except OSError as error:
                fault = str(error)
            _log.error("Labelling has stopped, and will be tried again. Battles keep their first labels: %s.", fault)
            await asyncio.sleep(_REST_AFTER_FAILURE_SECONDS)

    async def _run(self, settings: str) -> int:
        async with child_process("arena.labelling.watch", self._database, stdin=asyncio.subprocess.PIPE) as process:
            _log.info("Battles are labelled in the background, by process %d.", process.pid)
            assert process.stdin
            process.stdin.write(settings.encode() + b"\n")
            return await process.wait()
