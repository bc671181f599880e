"""Standings from pairwise votes: `rank(read_votes("votes.csv")).table`."""

from ranking.startup import collector_paused

with collector_paused():
    from ranking.api import rank, run_audits
    from ranking.board.standings import Standings
    from ranking.errors import InputError
    from ranking.logs.votelog import VoteLog, read_votes
    from ranking.report.audits import AuditReport

__all__ = ["AuditReport", "InputError", "Standings", "VoteLog", "rank", "read_votes", "run_audits"]
