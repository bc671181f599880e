-- From the prompt until the voter could begin to read. Hidden reasoning makes that later than the first token.
ALTER TABLE answers ADD COLUMN shown_after_seconds REAL;
DROP TRIGGER answers_no_update;
UPDATE answers SET shown_after_seconds = first_token_seconds
WHERE battle IN (SELECT id FROM battles WHERE state = 'ready');  -- only these can still be voted on
CREATE TRIGGER answers_no_update BEFORE UPDATE ON answers BEGIN SELECT RAISE(ABORT, 'append-only'); END;

-- Whether a changed config brought the event about, and not a maintainer's command. Only such a retirement can end.
ALTER TABLE ledger ADD COLUMN by_config INTEGER NOT NULL DEFAULT 0;
DROP TRIGGER ledger_no_update;
UPDATE ledger SET by_config = event = 'entered' OR reason IN ('not private in the config', 'removed from the config');
CREATE TRIGGER ledger_no_update BEFORE UPDATE ON ledger BEGIN SELECT RAISE(ABORT, 'append-only'); END;

-- The standings as last fitted, at a revision of `changes`. The page that this replaces is made again by the next fit.
DROP TABLE leaderboard;
CREATE TABLE board (
    revision INTEGER NOT NULL,
    fitted TEXT NOT NULL,
    report TEXT CHECK (report IS NULL OR json_valid(report))
) STRICT;

-- The keys that `arena judge` has made so far. They have been exported, and not all that went into them is stored, so
-- they cannot be made anew.
CREATE TABLE old_keys (key TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO old_keys
SELECT id FROM trial_answers
UNION SELECT battle_id FROM judgements WHERE battle_id NOT IN (SELECT battle_id FROM battles)
UNION SELECT question_id FROM judgements WHERE question_id IS NOT NULL
UNION SELECT substr(judge, -6) FROM judgements WHERE judge LIKE '%+______';

-- Imported rows get keys that depend on no library. The negative copies keep rows apart until all have theirs.
UPDATE imported_votes SET copy = -rowid, digest = row_key(
    'model_a', model_a, 'model_b', model_b, 'winner', winner, 'count', count,
    'battle_id', battle_id, 'question_id', question_id, 'voter', voter, 'time', time,
    'category', category, 'language', language, 'excluded', excluded, 'turn', turn,
    'length_a', length_a, 'headers_a', headers_a, 'lists_a', lists_a, 'bold_a', bold_a,
    'length_b', length_b, 'headers_b', headers_b, 'lists_b', lists_b, 'bold_b', bold_b,
    'seconds_to_vote', seconds_to_vote, 'draw_probability', draw_probability,
    'prompt', prompt, 'response_a', response_a, 'response_b', response_b,
    'conversation_a', conversation_a, 'conversation_b', conversation_b
);
UPDATE imported_votes SET copy = numbered.copy
FROM (
    SELECT rowid AS id, row_number() OVER (PARTITION BY source, digest ORDER BY rowid) - 1 AS copy FROM imported_votes
) AS numbered
WHERE imported_votes.rowid = numbered.id;
