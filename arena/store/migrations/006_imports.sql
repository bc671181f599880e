-- An import is written, and deleted, in many short transactions, so that votes go on being saved. Readers see its rows
-- only while it is live, which one transaction decides. A number is never used twice.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    file TEXT,  -- this and the time are empty for what was imported before they were recorded
    time TEXT,
    live INTEGER NOT NULL
) STRICT;

-- The rows that one of those transactions writes or deletes.
CREATE TABLE import_parts (
    id INTEGER PRIMARY KEY,
    import_id INTEGER NOT NULL REFERENCES imports
) STRICT;
CREATE INDEX parts_by_import ON import_parts (import_id);

CREATE VIEW live_parts AS
SELECT import_parts.id AS id, import_id FROM import_parts JOIN imports ON imports.id = import_id WHERE live;

-- The voters from other logs who have been erased, and whom no import brings back.
CREATE TABLE erased_voters (digest BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

-- All that a source has brought so far becomes one import, in parts of 500 rows.
INSERT INTO imports (source, live) SELECT source, TRUE FROM imported_votes GROUP BY source ORDER BY min(rowid);
CREATE TABLE old_parts (id INTEGER PRIMARY KEY, source TEXT, stretch INTEGER, UNIQUE (source, stretch)) STRICT;
INSERT INTO old_parts (source, stretch) SELECT DISTINCT source, rowid / 500 FROM imported_votes;
INSERT INTO import_parts SELECT old_parts.id, imports.id FROM old_parts JOIN imports USING (source);

-- The table is made again without its unique key: a replacement is written beside the rows that it replaces.
DROP VIEW vote_log;
CREATE TABLE imported_in_parts (
    id INTEGER PRIMARY KEY,
    part INTEGER NOT NULL REFERENCES import_parts,
    source TEXT NOT NULL,
    digest INTEGER NOT NULL,  -- of the row's content
    copy INTEGER,  -- in rows from before this migration, which of the equal rows in its file it is
    model_a TEXT NOT NULL,
    model_b TEXT NOT NULL,
    winner TEXT CHECK (winner = 'model_a' OR winner = 'model_b' OR winner = 'tie' OR winner = 'both_bad'),  -- IN is slow
    count INTEGER NOT NULL,
    battle_id TEXT,
    question_id TEXT,
    voter TEXT,
    time TEXT,
    category TEXT,
    language TEXT,
    excluded TEXT,
    turn INTEGER,
    stopped_turns INTEGER,
    length_a INTEGER,
    headers_a INTEGER,
    lists_a INTEGER,
    bold_a INTEGER,
    length_b INTEGER,
    headers_b INTEGER,
    lists_b INTEGER,
    bold_b INTEGER,
    seconds_to_vote REAL,
    draw_probability REAL,
    share_a REAL CHECK (share_a BETWEEN 0 AND 1),  -- A's share of a fractional preference
    sideless INTEGER,  -- 1 where the log records no sides
    prompt TEXT,
    response_a TEXT,
    response_b TEXT,
    conversation_a TEXT,
    conversation_b TEXT
) STRICT;
INSERT INTO imported_in_parts
SELECT
    old.rowid, old_parts.id, old.source, digest, copy, model_a, model_b, winner, count, battle_id, question_id, voter,
    time, category, language, excluded, turn, stopped_turns,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    seconds_to_vote, draw_probability, NULL, NULL, prompt, response_a, response_b, conversation_a, conversation_b
FROM imported_votes AS old CROSS JOIN old_parts ON old_parts.source = old.source AND stretch = old.rowid / 500;
DROP TABLE old_parts;
DROP TABLE imported_votes;
ALTER TABLE imported_in_parts RENAME TO imported_votes;

-- With the voter first, each part would be spread over the whole index, and its commit would write most of that again.
CREATE INDEX imported_by_part ON imported_votes (part, voter);

-- The casts give both halves the same types. Without that, SQLite would fetch every column for every query.
CREATE VIEW vote_log AS
SELECT
    model_a, model_b, winner, CAST(1 AS INTEGER) AS count, battle_id, CAST(NULL AS TEXT) AS question_id, turn,
    battle_log.voter AS voter, time, prompt, response_a, response_b, conversation_a, conversation_b,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    category, language, CAST('arena' AS TEXT) AS source, seconds_to_vote, draw_probability,
    CAST(coalesce(
        excluded, iif(votes.voter IN (SELECT voter FROM excluded_voters), 'voter_excluded', NULL)
    ) AS TEXT) AS excluded,
    stopped_turns, CAST(NULL AS REAL) AS share_a, CAST(NULL AS INTEGER) AS sideless
FROM votes JOIN battle_log ON battle_log.id = votes.battle
UNION ALL
SELECT
    model_a, model_b, winner, count, battle_id, question_id, turn,
    voter, time, prompt, response_a, response_b, conversation_a, conversation_b,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    category, language, source, seconds_to_vote, draw_probability,
    CAST(coalesce(
        excluded, iif(voter IN (SELECT voter FROM excluded_voters), 'voter_excluded', NULL)
    ) AS TEXT) AS excluded,
    stopped_turns, share_a, sideless
FROM imported_votes
WHERE +part IN (SELECT id FROM live_parts);  -- the plus keeps SQLite off the index, which would reorder the rows

-- Battles that ended without a vote, in the same columns. Open ones are left out, which keeps them blind.
DROP VIEW unvoted_log;
CREATE VIEW unvoted_log AS
SELECT
    model_a, model_b, NULL AS winner, 1 AS count, battle_id, NULL AS question_id,
    (SELECT count(*) FROM kept_turns WHERE battle = id) AS turn,
    voter, updated AS time, prompt, response_a, response_b, conversation_a, conversation_b,
    NULL AS length_a, NULL AS headers_a, NULL AS lists_a, NULL AS bold_a,
    NULL AS length_b, NULL AS headers_b, NULL AS lists_b, NULL AS bold_b,
    category, language, 'arena' AS source, NULL AS seconds_to_vote, draw_probability, state AS excluded,
    NULL AS stopped_turns, NULL AS share_a, NULL AS sideless
FROM battle_log
WHERE state IN ('failed', 'stopped', 'abandoned');
