"""Prints the Leaderboard tab's HTML for a database, or nothing if no vote counts. `Leaderboard` runs this."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_LARGE_BYTES = 20 << 20

if __name__ == "__main__":
    if Path(sys.argv[1]).stat().st_size > _LARGE_BYTES:  # a small one is quick, and someone is waiting for it
        os.nice(10)
        if sys.platform == "linux":  # where a core that is only refitting can count as free
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))

    from ranking.board.build import build_standings
    from ranking.board.selection import NoVotesError
    from ranking.board.settings import Settings
    from ranking.logs.models import model_table
    from ranking.logs.votelog import as_log
    from ranking.report import content
    from ranking.report.html import report_html

    with suppress(NoVotesError):
        log = as_log(sys.argv[1], content.COLUMNS)
        settings, models = Settings(public=True), model_table(None, log, battle_counts=True)
        report = content.gather(build_standings(log, settings, models), log, settings, models)
        sys.stdout.buffer.write(report_html(report).encode())
