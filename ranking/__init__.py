"""Standings from pairwise votes: `rank(read_votes("votes.csv")).table`."""

from ranking.audit.results import AuditReport
from ranking.audit.runner import run_audits
from ranking.board.build import rank
from ranking.board.standings import Standings
from ranking.errors import InputError
from ranking.logs.votelog import VoteLog, read_votes

__all__ = ["AuditReport", "InputError", "Standings", "VoteLog", "rank", "read_votes", "run_audits"]
