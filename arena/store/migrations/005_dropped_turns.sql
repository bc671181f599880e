-- A follow-up that does not end in two whole answers is dropped from the conversation, and the battle goes on without
-- it. It stays on record, with how it ended. `turns.turn` numbers every prompt; `votes.turn` counts those that were kept.
ALTER TABLE turns ADD COLUMN dropped TEXT CHECK (dropped IN ('failed', 'stopped', 'abandoned'));
CREATE VIEW kept_turns AS SELECT battle, turn, asked, prompt FROM turns WHERE dropped IS NULL;

DROP TRIGGER turns_no_update;
CREATE TRIGGER turns_no_update BEFORE UPDATE OF battle, turn, asked, prompt ON turns
BEGIN SELECT RAISE(ABORT, 'append-only'); END;

CREATE TRIGGER turns_drop_while_answered BEFORE UPDATE OF dropped ON turns
WHEN OLD.turn = 1
    OR OLD.dropped IS NOT NULL
    OR OLD.turn != (SELECT max(turn) FROM turns WHERE battle = OLD.battle)
    OR (SELECT state FROM battles WHERE id = OLD.battle) != 'answering'
BEGIN SELECT RAISE(ABORT, 'only a follow-up that is being answered can be dropped'); END;

DROP TRIGGER battles_move_forward;
CREATE TRIGGER battles_move_forward BEFORE UPDATE OF state ON battles
WHEN OLD.state NOT IN ('answering', 'ready')
    OR (NEW.state = 'voted') != EXISTS (SELECT 1 FROM votes WHERE battle = NEW.id)
    OR NEW.state = 'ready' AND 2 != (
        SELECT count(finish_reason) FROM answers
        WHERE battle = NEW.id AND turn = (SELECT max(turn) FROM kept_turns WHERE battle = NEW.id)
    )
BEGIN SELECT RAISE(ABORT, 'a battle cannot move to that state'); END;

DROP TRIGGER votes_need_a_ready_battle;
CREATE TRIGGER votes_need_a_ready_battle BEFORE INSERT ON votes
WHEN NOT EXISTS (SELECT 1 FROM battles WHERE id = NEW.battle AND voter = NEW.voter AND state = 'ready')
    OR NEW.turn != (SELECT count(*) FROM kept_turns WHERE battle = NEW.battle)
BEGIN SELECT RAISE(ABORT, 'one vote a battle, by its voter, after both answers are complete'); END;

-- How many follow-ups were stopped or abandoned before the vote. It is empty for votes from when that ended a battle.
ALTER TABLE votes ADD COLUMN stopped_turns INTEGER;
ALTER TABLE imported_votes ADD COLUMN stopped_turns INTEGER;
CREATE TRIGGER votes_keep_their_stops BEFORE UPDATE OF stopped_turns ON votes
BEGIN SELECT RAISE(ABORT, 'a vote can be excluded, but not changed'); END;

-- Each of a voter's tabs can have a battle open.
DROP INDEX one_open_battle_a_voter;
CREATE INDEX open_battles ON battles (updated) WHERE state IN ('answering', 'ready');
CREATE INDEX current_by_battle ON current_battles (battle);  -- or erasing would scan the table once for each battle

ALTER TABLE reports ADD COLUMN reason TEXT NOT NULL DEFAULT '';

-- Readers see the turns that were kept.

DROP VIEW exchanges;
CREATE VIEW exchanges AS
SELECT
    battle, turn, side, text,
    json_object('role', 'user', 'content', prompt) || ',' || json_object('role', 'assistant', 'content', text)
        AS messages
FROM answers JOIN kept_turns USING (battle, turn);

DROP VIEW battle_log;
CREATE VIEW battle_log AS
SELECT
    id, model_a, model_b, battle_id, voter, state, updated,
    CAST((
        SELECT group_concat(prompt, char(10, 10))
        FROM (SELECT prompt FROM kept_turns WHERE battle = battles.id ORDER BY turn)
    ) AS TEXT) AS prompt,
    CAST((
        SELECT group_concat(text, char(10, 10))
        FROM (SELECT text FROM exchanges WHERE battle = battles.id AND side = 'a' ORDER BY turn)
    ) AS TEXT) AS response_a,
    CAST((
        SELECT group_concat(text, char(10, 10))
        FROM (SELECT text FROM exchanges WHERE battle = battles.id AND side = 'b' ORDER BY turn)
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
DROP VIEW vote_log;
CREATE VIEW vote_log AS
SELECT
    model_a, model_b, winner, CAST(1 AS INTEGER) AS count, battle_id, CAST(NULL AS TEXT) AS question_id, turn,
    battle_log.voter AS voter, time, prompt, response_a, response_b, conversation_a, conversation_b,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    category, language, CAST('arena' AS TEXT) AS source, seconds_to_vote, draw_probability,
    CAST(coalesce(
        excluded, iif(votes.voter IN (SELECT voter FROM excluded_voters), 'voter_excluded', NULL)
    ) AS TEXT) AS excluded,
    stopped_turns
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
    stopped_turns
FROM imported_votes;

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
    NULL AS stopped_turns
FROM battle_log
WHERE state IN ('failed', 'stopped', 'abandoned');

-- A model can now fail more than once in a battle, and `failures` still counts battles.
DROP VIEW model_log;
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
        SELECT count(DISTINCT battle) FROM answers CROSS JOIN battles ON battles.id = answers.battle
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
