"""Prints the Leaderboard tab's HTML for a database, or nothing if no vote counts. `Leaderboard` runs this."""

import os
import sys
from contextlib import suppress

if __name__ == "__main__":
    os.nice(15)  # before the slow imports

    import ranking
    from ranking.report.html import standings_html
    from ranking.selection import NoVotesError

    with suppress(NoVotesError):
        sys.stdout.buffer.write(standings_html(ranking.rank(sys.argv[1], public=True)).encode())
