"""Reads a model's latest battles, by index alone, so that the cost does not grow with the database."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime

import pyarrow as pa

from arena.records import Verdict
from arena.store.connection import Connection
from arena.store.log_batches import in_batches, selection
from arena.store.logs import Filters, LogReader

# `vote_log` has no index on its imported votes. They come last, so with LIMIT 1 a search for a battle never gets there.
_COUNTED = """
    WITH latest AS (
        SELECT id FROM battles WHERE model_a = :model AND state = 'voted'
        UNION ALL
        SELECT id FROM battles WHERE model_b = :model AND state = 'voted'
        ORDER BY id DESC LIMIT :depth
    )
    SELECT
        battle_id, model_a, model_b, winner,
        (SELECT category FROM battle_log WHERE battle_log.id = latest.id), votes.time, allows_the_board
    FROM latest
    CROSS JOIN battles USING (id)
    CROSS JOIN votes ON votes.battle = latest.id
    CROSS JOIN notices ON version = consent_version
    WHERE (SELECT excluded FROM vote_log WHERE vote_id = latest.id LIMIT 1) IS NULL
    ORDER BY latest.id DESC
"""
_SHORT_ENOUGH = """
    SELECT id FROM battles
    WHERE battle_id IN (SELECT value FROM json_each(?))
        AND (SELECT total(length(prompt)) FROM kept_turns WHERE battle = battles.id)
            + (SELECT total(length(text)) FROM exchanges WHERE battle = battles.id) <= ?
"""
_ENDINGS = """
    SELECT battle_id, a.finish_reason, b.finish_reason
    FROM battles
    CROSS JOIN kept_turns ON kept_turns.battle = id
    CROSS JOIN answers AS a ON (a.battle, a.turn, a.side) = (id, kept_turns.turn, 'a')
    CROSS JOIN answers AS b ON (b.battle, b.turn, b.side) = (id, kept_turns.turn, 'b')
    WHERE battle_id IN (SELECT value FROM json_each(?))
    ORDER BY kept_turns.turn
"""
_MODELS_REVISION = """
    SELECT (SELECT count(*) FROM ledger), (SELECT count(*) FROM entrants), count(*), count(codename) FROM models
"""


@dataclass(frozen=True)
class CountedVote:
    """A vote that was cast in this arena, and counts on the board."""

    battle_id: str
    models: tuple[str, str]
    verdict: Verdict
    category: str | None
    day: date
    allows_the_board: bool  # the notice that its voter had accepted does


class SampleReader(LogReader):
    """Gives single battles, and all that an export's reader knows of them, from one moment."""

    def counted_votes(self, model: str, depth: int) -> list[CountedVote]:
        """Those among the model's last `depth` votes here, newest first."""
        rows = self._db.execute(_COUNTED, {"model": model, "depth": depth}).fetchall()
        return [
            CountedVote(battle_id, (a, b), Verdict(winner), category, datetime.fromisoformat(time).date(), bool(allows))
            for battle_id, a, b, winner, category, time, allows in rows
        ]

    def batches_of(self, battle_ids: Sequence[str], schema: pa.Schema, most_chars: int) -> Iterator[pa.RecordBatch]:
        """The vote log's rows for these battles, which must have votes, less any with more text than that."""
        numbers = [number for (number,) in self._db.execute(_SHORT_ENOUGH, [json.dumps(battle_ids), most_chars])]
        query = f"SELECT {selection(schema)} FROM vote_log WHERE vote_id = ? LIMIT 1"
        return in_batches((self._db.execute(query, [number]).fetchone() for number in numbers), schema)

    def endings(self, battle_ids: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
        """For each of these battles, both sides' finish reasons in each turn that was kept."""
        endings = defaultdict(list)
        for battle_id, a, b in self._db.execute(_ENDINGS, [json.dumps(battle_ids)]):
            endings[battle_id].append((a, b))
        return endings

    def models_revision(self) -> tuple[int, ...]:
        """Changes whenever a model is named, described, given a codename or published, none of which can be undone."""
        return tuple(self._db.execute(_MODELS_REVISION).fetchone())


class Samples:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @contextmanager
    def reading(self) -> Iterator[SampleReader]:
        with self._connection.reading() as db:
            yield SampleReader(db, Filters())
