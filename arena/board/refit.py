"""Prints a database's public report as JSON, or nothing if no vote counts. `Leaderboard` runs this."""

import sys
from pathlib import Path

from arena.priority import yield_to_battles

_LARGE_BYTES = 20 << 20  # a smaller database is quick to fit, and someone is waiting for it


def main(database: Path) -> None:
    if database.stat().st_size > _LARGE_BYTES:
        yield_to_battles()
    from ranking.toolkit import database_report, report_as_json  # slow to import, so only at the lower priority

    report = database_report(database)
    if report:
        sys.stdout.buffer.write(report_as_json(report).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
