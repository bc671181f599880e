"""The topics: their centres, their words, and the battles in each. Triggers take an erased battle out of all three."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlite_utils import Database

from arena.records import Region, Vectors, excerpt
from arena.store.connection import Connection
from arena.store.rows import FIRST_IMPORTED_PROMPT, as_blob, first, from_blob, insert, mark_the_board_stale

_BATCH = 500
# One battle stands for all on its prompt. The hash makes it an arbitrary one, and not always the first voter's.
_SAMPLE = f"""
    WITH chosen AS (
        SELECT labelled, prompt_key, labels.topic, voter, model_a, model_b, min(abs(labelled) * 2654435761 % 1000003)
        FROM vote_log CROSS JOIN labels ON labelled = vote_id
        WHERE excluded IS NULL AND count AND voter IS NOT NULL AND labelled IN (SELECT labelled FROM meanings)
            AND vote_id NOT IN (SELECT battle FROM reports WHERE dismissed IS NULL)
        GROUP BY prompt_key ORDER BY prompt_key LIMIT ?
    )
    SELECT
        labelled, prompt_key, topics.topic, voter, model_a, model_b, vector,
        coalesce(
            (SELECT prompt FROM turns WHERE battle = labelled AND turn = 1),
            (SELECT {FIRST_IMPORTED_PROMPT} FROM imported_votes WHERE id = -labelled)
        ) AS opening
    FROM chosen CROSS JOIN meanings USING (labelled) LEFT JOIN topics USING (topic) ORDER BY prompt_key
"""
_WITHOUT_A_TOPIC = f"""
    SELECT labelled, prompt_key, vector FROM labels CROSS JOIN meanings USING (labelled)
    WHERE labelled > ? AND coalesce(topic, 0) NOT IN (SELECT topic FROM topics) ORDER BY labelled LIMIT {_BATCH}
"""
_REMAINING = """
    SELECT count(*) FROM json_each(?) CROSS JOIN labels
    ON labelled = json_extract(value, '$[0]') AND prompt_key = json_extract(value, '$[1]')
"""

Key = tuple[int, int]
"""A labelled battle's number, and the key of its prompt, which tells it from a later one with that number."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Asked:
    """A prompt with a vote that counts."""

    key: Key
    voter: str
    models: tuple[str, str]
    prompt: str
    meaning: Vectors
    topic: int | None


@dataclass(frozen=True)
class Topic:
    number: int
    region: Region | None  # None since one of its battles was erased
    words: tuple[str, ...]
    titled_by: str | None


class Topics:
    """A write that was worked out from a battle which has been erased meanwhile is not made."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def all(self) -> list[Topic]:
        with self._connection.reading() as db:
            return [_as_topic(db, row) for row in list(db.query("SELECT * FROM topics ORDER BY topic"))]

    def sample(self, most: int) -> list[Asked]:
        """Different prompts, from known voters and not reported. The same votes always give the same sample."""
        with self._connection.reading() as db:
            return list(map(_as_asked, db.query(_SAMPLE, [most])))

    def without_one(self) -> Iterator[tuple[list[Key], Vectors]]:
        """The labelled battles that are in no topic, with their meanings, in batches."""
        after = np.iinfo(np.int64).min
        while rows := self._without_one_after(after):
            yield [(number, key) for number, key, _ in rows], np.array([from_blob(blob) for *_, blob in rows])
            after = rows[-1][0]

    def found(self, region: Region, members: Sequence[Key]) -> None:
        """Adds a topic, with the battles that its centre was worked out from."""
        with self._connection.writing_one_of_many() as db:
            if _all_remain(db, members):
                number = insert(db, "topics", {"centre": as_blob(region.centre), "reach": region.reach})
                _place(db, dict.fromkeys(members, number))

    def restore(self, topic: int, region: Region, members: Sequence[Key]) -> None:
        """Gives a topic a centre again."""
        with self._connection.writing_one_of_many() as db:
            if _all_remain(db, members):
                statement = "UPDATE topics SET centre = ?, reach = ? WHERE topic = ?"
                db.execute(statement, [as_blob(region.centre), region.reach, topic])

    def place(self, topics: Mapping[Key, int]) -> None:
        with self._connection.writing_one_of_many() as db:
            _place(db, topics)
            mark_the_board_stale(db)

    def name(self, topic: int, uses: Mapping[str, Sequence[Key]], fewest_voters: int, keep_title: bool) -> None:
        """Replaces a topic's words. Each comes with battles that have it, all by different voters."""
        rows = [(topic, place, word, number) for place, (word, keys) in enumerate(uses.items()) for number, _ in keys]
        with self._connection.writing_one_of_many() as db:
            if not _all_remain(db, [key for keys in uses.values() for key in keys]):
                return
            db.execute("DELETE FROM word_uses WHERE topic = ?", [topic])
            db.conn.executemany("INSERT INTO word_uses VALUES (?, ?, ?, ?)", rows)
            if not keep_title:
                db.execute("UPDATE topics SET title = NULL, titled_by = NULL WHERE topic = ?", [topic])
            words = first(db, "SELECT words FROM leading_words WHERE topic = ?", [topic])
            db.execute("UPDATE topics SET words = ?, fewest_voters = ? WHERE topic = ?", [words, fewest_voters, topic])

    def title(self, topic: Topic, title: str, model: str) -> None:
        """Gives it the name that a model made from its words."""
        with self._connection.writing_one_of_many() as db:
            if _words_of(db, topic.number) == topic.words:
                db.execute("UPDATE topics SET title = ?, titled_by = ? WHERE topic = ?", [title, model, topic.number])

    def drop_titles(self) -> None:
        with self._connection.writing_one_of_many() as db:
            db.execute("UPDATE topics SET title = NULL, titled_by = NULL")

    def remove(self, topics: Sequence[int]) -> None:
        with self._connection.writing_one_of_many() as db:
            db.conn.executemany("DELETE FROM topics WHERE topic = ?", [[topic] for topic in topics])
            mark_the_board_stale(db)

    def _without_one_after(self, number: int) -> list[Any]:
        with self._connection.reading() as db:
            return db.execute(_WITHOUT_A_TOPIC, [number]).fetchall()


def _as_topic(db: Database, row: dict[str, Any]) -> Topic:
    region = Region(from_blob(row["centre"]), row["reach"]) if row["centre"] else None
    return Topic(row["topic"], region, _words_of(db, row["topic"]), row["titled_by"])


def _as_asked(row: dict[str, Any]) -> Asked:
    return Asked(
        key=(row["labelled"], row["prompt_key"]),
        voter=row["voter"],
        models=(row["model_a"], row["model_b"]),
        prompt=excerpt(row["opening"]),
        meaning=from_blob(row["vector"]),
        topic=row["topic"],
    )


def _words_of(db: Database, topic: int) -> tuple[str, ...]:
    rows = db.execute("SELECT word FROM word_uses WHERE topic = ? GROUP BY place ORDER BY place", [topic])
    return tuple(word for (word,) in rows)


def _all_remain(db: Database, battles: Sequence[Key]) -> bool:
    return bool(first(db, _REMAINING, [json.dumps(battles)]) == len(battles))


def _place(db: Database, topics: Mapping[Key, int | None]) -> None:
    statement = "UPDATE labels SET topic = ? WHERE labelled = ? AND prompt_key = ?"
    db.conn.executemany(statement, [(topic, *key) for key, topic in topics.items()])
