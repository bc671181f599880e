"""Standings from pairwise votes: `rank(read_votes("votes.csv")).table`."""

from ranking.board import rank
from ranking.errors import InputError
from ranking.logs.votelog import VoteLog, read_votes
from ranking.standings import Standings

__all__ = ["InputError", "Standings", "VoteLog", "rank", "read_votes"]
