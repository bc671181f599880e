-- Times are UTC text, such as 2026-01-31T12:00:00.000Z, which sorts in time order.

CREATE TABLE secrets (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE models (
    name TEXT PRIMARY KEY,
    codename TEXT UNIQUE  -- if it entered as a private variant
) STRICT;

-- A model as the config described it. A changed description is a new row, and battles keep the row they used.
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL REFERENCES models,
    model TEXT NOT NULL,
    sampling TEXT NOT NULL CHECK (json_valid(sampling)),
    system_prompt TEXT NOT NULL,
    provider TEXT,
    family TEXT,
    licence TEXT,
    price REAL,
    aliases TEXT NOT NULL CHECK (json_valid(aliases)),
    private INTEGER NOT NULL,
    UNIQUE (name, id)
) STRICT;

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    model TEXT NOT NULL REFERENCES models,
    event TEXT NOT NULL CHECK (event IN ('entered', 'published', 'retired')),
    reason TEXT NOT NULL,
    time TEXT NOT NULL
) STRICT;
CREATE INDEX ledger_by_model ON ledger (model);

-- Each distinct set of models that a draw could choose from.
CREATE TABLE lineups (
    id INTEGER PRIMARY KEY,
    models TEXT NOT NULL UNIQUE CHECK (json_array_length(models) >= 2)
) STRICT;

CREATE TABLE notices (
    version TEXT PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE consents (
    voter TEXT NOT NULL,
    version TEXT NOT NULL REFERENCES notices,
    time TEXT NOT NULL,
    PRIMARY KEY (voter, version)
) STRICT;

CREATE TABLE battles (
    id INTEGER PRIMARY KEY,
    battle_id TEXT NOT NULL UNIQUE,  -- random: the only id that leaves the database
    voter TEXT NOT NULL,
    consent_version TEXT NOT NULL,
    model_a TEXT NOT NULL,
    model_b TEXT NOT NULL CHECK (model_b != model_a),
    entrant_a INTEGER NOT NULL,
    entrant_b INTEGER NOT NULL,
    prompt_digest TEXT NOT NULL,
    category TEXT,
    language TEXT,
    sampler TEXT NOT NULL,
    draw_probability REAL NOT NULL CHECK (draw_probability > 0 AND draw_probability <= 1),
    lineup INTEGER NOT NULL REFERENCES lineups,
    state TEXT NOT NULL CHECK (state IN ('answering', 'ready', 'voted', 'failed', 'stopped', 'abandoned')),
    started TEXT NOT NULL,
    updated TEXT NOT NULL,  -- when it entered its state
    FOREIGN KEY (voter, consent_version) REFERENCES consents,
    FOREIGN KEY (model_a, entrant_a) REFERENCES entrants (name, id),
    FOREIGN KEY (model_b, entrant_b) REFERENCES entrants (name, id)
) STRICT;
CREATE INDEX battles_by_voter ON battles (voter, prompt_digest);
CREATE INDEX battles_by_a ON battles (model_a, state);
CREATE INDEX battles_by_b ON battles (model_b, state);
CREATE UNIQUE INDEX one_open_battle_a_voter ON battles (voter) WHERE state IN ('answering', 'ready');

-- The battle that a refresh brings back.
CREATE TABLE current_battles (
    voter TEXT PRIMARY KEY,
    battle INTEGER NOT NULL REFERENCES battles
) STRICT;

CREATE TABLE turns (
    battle INTEGER NOT NULL REFERENCES battles,
    turn INTEGER NOT NULL CHECK (turn >= 1),
    asked TEXT NOT NULL,
    prompt TEXT NOT NULL CHECK (prompt != ''),
    PRIMARY KEY (battle, turn)
) STRICT;

CREATE TABLE answers (
    battle INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    side TEXT NOT NULL CHECK (side IN ('a', 'b')),
    finish_reason TEXT,  -- set only if the answer is whole
    failure TEXT CHECK (failure IS NULL OR finish_reason IS NULL),
    failure_detail TEXT,
    prompt_tokens INTEGER,
    completion_tokens INTEGER,
    first_token_seconds REAL,
    seconds REAL,
    text TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    PRIMARY KEY (battle, turn, side),
    FOREIGN KEY (battle, turn) REFERENCES turns
) STRICT;
CREATE INDEX failed_answers ON answers (battle, side) WHERE failure IS NOT NULL;

CREATE TABLE votes (
    battle INTEGER PRIMARY KEY REFERENCES battles,
    turn INTEGER NOT NULL,
    voter TEXT NOT NULL,
    winner TEXT NOT NULL CHECK (winner IN ('model_a', 'model_b', 'tie', 'both_bad')),
    time TEXT NOT NULL,
    seconds_to_vote REAL NOT NULL,
    length_a INTEGER NOT NULL,
    headers_a INTEGER NOT NULL,
    lists_a INTEGER NOT NULL,
    bold_a INTEGER NOT NULL,
    length_b INTEGER NOT NULL,
    headers_b INTEGER NOT NULL,
    lists_b INTEGER NOT NULL,
    bold_b INTEGER NOT NULL,
    excluded TEXT CHECK (excluded != ''),
    FOREIGN KEY (battle, turn) REFERENCES turns
) STRICT;

CREATE TABLE reports (
    battle INTEGER PRIMARY KEY REFERENCES battles,
    time TEXT NOT NULL
) STRICT;

-- A maintainer's decisions to exclude a voter, and to undo that. The latest stands.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY,
    voter TEXT NOT NULL,
    excluded INTEGER NOT NULL,
    reason TEXT NOT NULL,
    time TEXT NOT NULL
) STRICT;
CREATE INDEX rulings_by_voter ON rulings (voter);

CREATE VIEW excluded_voters AS
SELECT voter, reason FROM rulings WHERE excluded AND id IN (SELECT max(id) FROM rulings GROUP BY voter);

-- Holds a voter only within the transaction that erases their battles.
CREATE TABLE erasing (voter TEXT NOT NULL) STRICT;

CREATE TABLE erasures (
    time TEXT NOT NULL,
    battles INTEGER NOT NULL
) STRICT;

CREATE TABLE imported_votes (
    source TEXT NOT NULL,
    digest INTEGER NOT NULL,  -- of the row's content
    copy INTEGER NOT NULL,  -- which of the equal rows in its file it is
    model_a TEXT NOT NULL,
    model_b TEXT NOT NULL,
    winner TEXT CHECK (winner IN ('model_a', 'model_b', 'tie', 'both_bad')),
    count INTEGER NOT NULL,
    battle_id TEXT,
    question_id TEXT,
    voter TEXT,
    time TEXT,
    category TEXT,
    language TEXT,
    excluded TEXT,
    turn INTEGER,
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
    prompt TEXT,
    response_a TEXT,
    response_b TEXT,
    conversation_a TEXT,
    conversation_b TEXT,
    UNIQUE (source, digest, copy)
) STRICT;
CREATE INDEX imported_by_voter ON imported_votes (voter);

-- Running totals for the matchmaker, which must not scan the votes. Later exclusions are not taken out.
CREATE TABLE pair_totals (
    model_a TEXT NOT NULL,
    model_b TEXT NOT NULL,
    votes INTEGER NOT NULL,
    won_by_a REAL NOT NULL,
    PRIMARY KEY (model_a, model_b)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER votes_add_up AFTER INSERT ON votes WHEN NEW.excluded IS NULL
BEGIN
    INSERT INTO pair_totals
    SELECT model_a, model_b, 1, CASE NEW.winner WHEN 'model_a' THEN 1 WHEN 'model_b' THEN 0 ELSE 0.5 END
    FROM battles WHERE id = NEW.battle
    ON CONFLICT DO UPDATE SET votes = votes + 1, won_by_a = won_by_a + excluded.won_by_a;
END;

-- The Leaderboard tab as last fitted. `revision` counts the changes that could alter it.
CREATE TABLE leaderboard (
    revision INTEGER NOT NULL,
    fitted TEXT NOT NULL,
    html TEXT NOT NULL
) STRICT;
CREATE TABLE changes (revision INTEGER NOT NULL) STRICT;
INSERT INTO changes VALUES (0);
CREATE TRIGGER votes_change AFTER INSERT ON votes BEGIN UPDATE changes SET revision = revision + 1; END;
CREATE TRIGGER exclusions_change AFTER UPDATE ON votes BEGIN UPDATE changes SET revision = revision + 1; END;
CREATE TRIGGER rulings_change AFTER INSERT ON rulings BEGIN UPDATE changes SET revision = revision + 1; END;
CREATE TRIGGER events_change AFTER INSERT ON ledger BEGIN UPDATE changes SET revision = revision + (revision > 0); END;
CREATE TRIGGER entrants_change AFTER INSERT ON entrants BEGIN UPDATE changes SET revision = revision + (revision > 0); END;

-- The rules of a fair battle.

CREATE TRIGGER battles_start_from_their_lineup BEFORE INSERT ON battles
WHEN NEW.state != 'answering' OR 2 != (
    SELECT count(*) FROM lineups, json_each(lineups.models)
    WHERE lineups.id = NEW.lineup AND json_each.value IN (NEW.model_a, NEW.model_b)
)
BEGIN SELECT RAISE(ABORT, 'a battle starts unanswered, between two eligible models'); END;

CREATE TRIGGER battles_keep_their_draw BEFORE UPDATE OF
    id, battle_id, voter, consent_version, model_a, model_b, entrant_a, entrant_b, sampler, draw_probability, lineup,
    started
ON battles
BEGIN SELECT RAISE(ABORT, 'the draw of a battle cannot change'); END;

CREATE TRIGGER battles_move_forward BEFORE UPDATE OF state ON battles
WHEN OLD.state NOT IN ('answering', 'ready')
    OR (NEW.state = 'voted') != EXISTS (SELECT 1 FROM votes WHERE battle = NEW.id)
    OR NEW.state = 'ready' AND 2 != (
        SELECT count(finish_reason) FROM answers
        WHERE battle = NEW.id AND turn = (SELECT max(turn) FROM turns WHERE battle = NEW.id)
    )
BEGIN SELECT RAISE(ABORT, 'a battle cannot move to that state'); END;

CREATE TRIGGER turns_follow_whole_answers BEFORE INSERT ON turns
WHEN NEW.turn != 1 + (SELECT count(*) FROM turns WHERE battle = NEW.battle)
    OR (SELECT state FROM battles WHERE id = NEW.battle) != iif(NEW.turn = 1, 'answering', 'ready')
BEGIN SELECT RAISE(ABORT, 'a turn follows the complete answers to the turn before it'); END;

CREATE TRIGGER turns_await_answers AFTER INSERT ON turns
BEGIN UPDATE battles SET state = 'answering', updated = NEW.asked WHERE id = NEW.battle; END;

CREATE TRIGGER votes_need_a_ready_battle BEFORE INSERT ON votes
WHEN NOT EXISTS (SELECT 1 FROM battles WHERE id = NEW.battle AND voter = NEW.voter AND state = 'ready')
    OR NEW.turn != (SELECT max(turn) FROM turns WHERE battle = NEW.battle)
BEGIN SELECT RAISE(ABORT, 'one vote a battle, by its voter, after both answers are complete'); END;

CREATE TRIGGER votes_close_their_battle AFTER INSERT ON votes
BEGIN UPDATE battles SET state = 'voted', updated = NEW.time WHERE id = NEW.battle; END;

CREATE TRIGGER votes_are_final BEFORE UPDATE OF
    battle, turn, voter, winner, time, seconds_to_vote,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b
ON votes
BEGIN SELECT RAISE(ABORT, 'a vote can be excluded, but not changed'); END;

-- Nothing is rewritten or withdrawn, unless its voter asks.

CREATE TRIGGER ledger_no_replace BEFORE INSERT ON ledger WHEN EXISTS (SELECT 1 FROM ledger WHERE id = NEW.id)
BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER ledger_no_update BEFORE UPDATE ON ledger BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER entrants_no_update BEFORE UPDATE ON entrants BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER lineups_no_update BEFORE UPDATE ON lineups BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER turns_no_update BEFORE UPDATE ON turns BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER answers_no_update BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'append-only'); END;

CREATE TRIGGER ledger_no_delete BEFORE DELETE ON ledger BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER entrants_no_delete BEFORE DELETE ON entrants BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER lineups_no_delete BEFORE DELETE ON lineups BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER turns_no_delete BEFORE DELETE ON turns
WHEN NOT EXISTS (SELECT 1 FROM erasing JOIN battles USING (voter) WHERE id = OLD.battle)
BEGIN SELECT RAISE(ABORT, 'only its voter can erase a battle'); END;
CREATE TRIGGER answers_no_delete BEFORE DELETE ON answers
WHEN NOT EXISTS (SELECT 1 FROM erasing JOIN battles USING (voter) WHERE id = OLD.battle)
BEGIN SELECT RAISE(ABORT, 'only its voter can erase a battle'); END;
CREATE TRIGGER battles_no_delete BEFORE DELETE ON battles
WHEN NOT EXISTS (SELECT 1 FROM erasing JOIN battles USING (voter) WHERE id = OLD.id)
BEGIN SELECT RAISE(ABORT, 'only its voter can erase a battle'); END;
CREATE TRIGGER votes_no_delete BEFORE DELETE ON votes
WHEN NOT EXISTS (SELECT 1 FROM erasing JOIN battles USING (voter) WHERE id = OLD.battle)
BEGIN SELECT RAISE(ABORT, 'only its voter can erase a battle'); END;

-- What readers see. Text is fetched only by a query that asks for it.

CREATE VIEW exchanges AS
SELECT
    battle, turn, side,
    json_object('role', 'user', 'content', prompt) || ',' || json_object('role', 'assistant', 'content', text)
        AS messages
FROM answers JOIN turns USING (battle, turn);

CREATE VIEW battle_log AS
SELECT
    id, model_a, model_b, battle_id, voter, state, updated,
    CAST((
        SELECT group_concat(prompt, char(10, 10))
        FROM (SELECT prompt FROM turns WHERE battle = battles.id ORDER BY turn)
    ) AS TEXT) AS prompt,
    CAST((
        SELECT group_concat(text, char(10, 10))
        FROM (SELECT text FROM answers WHERE battle = battles.id AND side = 'a' ORDER BY turn)
    ) AS TEXT) AS response_a,
    CAST((
        SELECT group_concat(text, char(10, 10))
        FROM (SELECT text FROM answers WHERE battle = battles.id AND side = 'b' ORDER BY turn)
    ) AS TEXT) AS response_b,
    CAST((
        SELECT '[' || group_concat(messages) || ']'
        FROM (SELECT messages FROM exchanges WHERE battle = battles.id AND side = 'a' ORDER BY turn)
    ) AS TEXT) AS conversation_a,
    CAST((
        SELECT '[' || group_concat(messages) || ']'
        FROM (SELECT messages FROM exchanges WHERE battle = battles.id AND side = 'b' ORDER BY turn)
    ) AS TEXT) AS conversation_b,
    category, language, draw_probability
FROM battles;

-- The casts give both halves the same types. Without that, SQLite would fetch every column for every query.
CREATE VIEW vote_log AS
SELECT
    model_a, model_b, winner, CAST(1 AS INTEGER) AS count, battle_id, CAST(NULL AS TEXT) AS question_id, turn,
    battle_log.voter AS voter, time, prompt, response_a, response_b, conversation_a, conversation_b,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    category, language, CAST('arena' AS TEXT) AS source, seconds_to_vote, draw_probability,
    CAST(coalesce(
        excluded, iif(votes.voter IN (SELECT voter FROM excluded_voters), 'voter_excluded', NULL)
    ) AS TEXT) AS excluded
FROM votes JOIN battle_log ON battle_log.id = votes.battle
UNION ALL
SELECT
    model_a, model_b, winner, count, battle_id, question_id, turn,
    voter, time, prompt, response_a, response_b, conversation_a, conversation_b,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    category, language, source, seconds_to_vote, draw_probability,
    CAST(coalesce(
        excluded, iif(voter IN (SELECT voter FROM excluded_voters), 'voter_excluded', NULL)
    ) AS TEXT) AS excluded
FROM imported_votes;

-- Battles that ended without a vote, in the same columns. Open ones are left out, which keeps them blind.
CREATE VIEW unvoted_log AS
SELECT
    model_a, model_b, NULL AS winner, 1 AS count, battle_id, NULL AS question_id,
    (SELECT max(turn) FROM turns WHERE battle = id) AS turn,
    voter, updated AS time, prompt, response_a, response_b, conversation_a, conversation_b,
    NULL AS length_a, NULL AS headers_a, NULL AS lists_a, NULL AS bold_a,
    NULL AS length_b, NULL AS headers_b, NULL AS lists_b, NULL AS bold_b,
    category, language, 'arena' AS source, NULL AS seconds_to_vote, draw_probability, state AS excluded
FROM battle_log
WHERE state IN ('failed', 'stopped', 'abandoned');

CREATE VIEW model_log AS
SELECT
    name AS model, provider, family, licence,
    (SELECT min(time) FROM ledger WHERE ledger.model = name AND event = 'entered') AS submitted,
    (SELECT min(time) FROM ledger WHERE ledger.model = name AND event = 'published') AS published,
    (
        SELECT iif(event = 'retired', time, NULL) FROM ledger
        WHERE ledger.model = name AND event != 'published' ORDER BY id DESC LIMIT 1
    ) AS retired,
    NULL AS variants_tested,
    price,
    codename,
    (SELECT count(*) FROM battles WHERE model_a = name) + (SELECT count(*) FROM battles WHERE model_b = name) AS battles,
    (
        SELECT count(*) FROM answers CROSS JOIN battles ON battles.id = answers.battle
        WHERE failure IS NOT NULL AND iif(side = 'a', model_a, model_b) = name
    ) AS failures,
    (
        SELECT count(*) FROM battles
        WHERE (model_a = name AND state IN ('stopped', 'abandoned'))
            OR (model_b = name AND state IN ('stopped', 'abandoned'))
    ) AS unvoted,
    (
        SELECT sum(completion_tokens - 1) / sum(seconds - first_token_seconds)
        FROM (
            SELECT * FROM (
                SELECT id, 'a' AS own FROM battles WHERE model_a = name AND state = 'voted' ORDER BY id DESC LIMIT 100
            )
            UNION ALL
            SELECT * FROM (SELECT id, 'b' FROM battles WHERE model_b = name AND state = 'voted' ORDER BY id DESC LIMIT 100)
        )
        CROSS JOIN answers ON battle = id AND side = own  -- in this order, or every answer is scanned
        WHERE completion_tokens > 1
    ) AS speed
FROM entrants JOIN models USING (name)
WHERE id IN (SELECT max(id) FROM entrants GROUP BY name);
