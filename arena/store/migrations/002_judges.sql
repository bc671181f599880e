-- A model judge's verdicts. They are model-labelled, so they stand apart from `vote_log`.

-- Answers to a maintainer's own prompts, which no volunteer sees.
CREATE TABLE trial_answers (
    id TEXT PRIMARY KEY,  -- a digest of the prompt and the entrant's terms
    model TEXT NOT NULL,
    prompt TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE TABLE judgements (
    judge TEXT NOT NULL,  -- its name, and a digest of its rubric if that is not the built-in one
    battle_id TEXT NOT NULL,
    model_a TEXT NOT NULL,
    model_b TEXT NOT NULL,
    -- With A shown first, and with B. Both name the winner by its side in the battle.
    winner_forward TEXT CHECK (winner_forward IN ('model_a', 'model_b', 'tie', 'unparsed')),
    winner_swapped TEXT CHECK (winner_swapped IN ('model_a', 'model_b', 'tie', 'unparsed')),
    question_id TEXT,
    turn INTEGER,
    category TEXT,
    language TEXT,
    time TEXT NOT NULL,
    length_a INTEGER NOT NULL,
    headers_a INTEGER NOT NULL,
    lists_a INTEGER NOT NULL,
    bold_a INTEGER NOT NULL,
    length_b INTEGER NOT NULL,
    headers_b INTEGER NOT NULL,
    lists_b INTEGER NOT NULL,
    bold_b INTEGER NOT NULL,
    PRIMARY KEY (battle_id, judge, model_a, model_b)
) STRICT;

CREATE VIEW judge_log AS
SELECT
    model_a, model_b,
    CASE
        WHEN 'unparsed' IN (winner_forward, winner_swapped) THEN NULL
        WHEN winner_forward = winner_swapped THEN winner_forward
        ELSE 'tie'
    END AS winner,
    1 AS count, battle_id, question_id, turn, judge AS voter, time,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    category, language, 'model-labelled' AS source, NULL AS seconds_to_vote, NULL AS draw_probability,
    iif('unparsed' IN (winner_forward, winner_swapped), 'unparsed', NULL) AS excluded,
    winner_forward, winner_swapped,
    winner_forward != winner_swapped AND 'unparsed' NOT IN (winner_forward, winner_swapped) AS inconsistent
FROM judgements
WHERE winner_forward IS NOT NULL AND winner_swapped IS NOT NULL;
