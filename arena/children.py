"""Runs one of our modules as a process of its own, beside the arena."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


@asynccontextmanager
async def child_process(
    module: str, database: Path, stdin: int | None = None, stdout: int | None = None
) -> AsyncIterator[asyncio.subprocess.Process]:
    """It computes on one core, and is killed if it is still running when the block is left."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", module, str(database), stdin=stdin, stdout=stdout, env=os.environ | _ONE_THREAD
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
