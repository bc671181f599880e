-- What made the labels that a battle started with. The defaults are true of the battles before this migration, except
-- that it is not known whether a study's categories came from its file. They are taken to have.
ALTER TABLE battles ADD COLUMN category_by TEXT DEFAULT 'naive-bayes';
ALTER TABLE battles ADD COLUMN language_by TEXT DEFAULT 'py3langid-32';
UPDATE battles SET category_by = 'study' WHERE question_id IS NOT NULL;

-- What `arena label` found. It lies over a battle's first labels, which stay as they were.
CREATE TABLE labels (
    labelled INTEGER PRIMARY KEY,  -- as a vote_id: a battle's id, or an imported row's with a minus sign
    prompt_key INTEGER NOT NULL,  -- equal for equal prompts
    new_category TEXT,  -- empty where the battle keeps the one that it was given
    new_language TEXT,
    classifier TEXT NOT NULL,
    identifier TEXT NOT NULL,
    topic INTEGER  -- which may since have been deleted
) STRICT;

-- The first prompt's sentence embedding, as little-endian 16-bit floats, if the model knows its language.
CREATE TABLE meanings (
    labelled INTEGER PRIMARY KEY,
    vector BLOB NOT NULL
) STRICT;

-- What a maintainer set, which lies over both. By going with the id, it outlasts a replaced import.
CREATE TABLE corrections (
    battle_id TEXT PRIMARY KEY,
    corrected_category TEXT,
    corrected_language TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE topics (
    topic INTEGER PRIMARY KEY AUTOINCREMENT,
    centre BLOB,  -- empty from an erasure until it is worked out again
    reach REAL NOT NULL,
    fewest_voters INTEGER,  -- that each of its words needs
    words TEXT,  -- the first three, as a name; without any, the topic is not public
    title TEXT,  -- a model's name for it, which stands while all the words that the model was shown do
    titled_by TEXT
) STRICT;
CREATE VIEW topic_names AS SELECT topic, coalesce(title, words) AS name FROM topics;

-- The evidence that a word may be public. A word's rows are of different voters and different prompts.
CREATE TABLE word_uses (
    topic INTEGER NOT NULL REFERENCES topics ON DELETE CASCADE,
    place INTEGER NOT NULL,  -- of the word, the most telling first
    word TEXT NOT NULL,
    labelled INTEGER NOT NULL,
    PRIMARY KEY (topic, place, labelled)
) STRICT, WITHOUT ROWID;
CREATE INDEX uses_by_battle ON word_uses (labelled);

CREATE VIEW rare_words AS
SELECT topic, place FROM word_uses JOIN topics USING (topic) GROUP BY topic, place HAVING count(*) < fewest_voters;

CREATE VIEW leading_words AS
SELECT topic, (
    SELECT group_concat(word, ', ')
    FROM (SELECT word FROM word_uses WHERE word_uses.topic = topics.topic GROUP BY place ORDER BY place LIMIT 3)
) AS words
FROM topics;

CREATE TRIGGER battles_leave_their_labels AFTER DELETE ON battles
BEGIN
    DELETE FROM labels WHERE labelled = OLD.id;
    DELETE FROM corrections WHERE battle_id = OLD.battle_id;
END;

CREATE TRIGGER imported_votes_leave_their_labels AFTER DELETE ON imported_votes
BEGIN DELETE FROM labels WHERE labelled = -OLD.id; END;

CREATE TRIGGER labels_leave_their_topic AFTER DELETE ON labels
BEGIN
    DELETE FROM meanings WHERE labelled = OLD.labelled;
    UPDATE topics SET centre = NULL WHERE topic = OLD.topic AND centre IS NOT NULL;
END;

CREATE TRIGGER labels_leave_their_words AFTER DELETE ON labels
WHEN EXISTS (SELECT 1 FROM word_uses WHERE labelled = OLD.labelled)
BEGIN
    DELETE FROM word_uses WHERE labelled = OLD.labelled;
    UPDATE topics SET title = NULL, titled_by = NULL WHERE topic IN (SELECT topic FROM rare_words WHERE topic = OLD.topic);
    DELETE FROM word_uses WHERE topic = OLD.topic AND place IN (SELECT place FROM rare_words WHERE topic = OLD.topic);
    UPDATE topics SET words = (SELECT words FROM leading_words WHERE topic = OLD.topic) WHERE topic = OLD.topic;
END;

CREATE TRIGGER topic_names_change AFTER UPDATE OF words, title ON topics
WHEN coalesce(NEW.title, NEW.words) IS NOT coalesce(OLD.title, OLD.words)
BEGIN UPDATE changes SET revision = revision + 1; END;

DROP VIEW unvoted_log;
DROP VIEW vote_log;
DROP VIEW battle_log;

CREATE VIEW battle_log AS
SELECT
    battles.id AS id, model_a, model_b, battle_id, voter, state, updated,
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
    CAST(coalesce(corrected_category, new_category, category) AS TEXT) AS category,
    CAST(coalesce(corrected_language, new_language, language) AS TEXT) AS language,
    draw_probability, network, question_id,
    CAST((SELECT name FROM topic_names WHERE topic_names.topic = labels.topic) AS TEXT) AS topic,
    CAST(CASE
        WHEN corrected_category IS NOT NULL THEN 'maintainer'
        WHEN new_category IS NOT NULL THEN classifier
        WHEN category IS NOT NULL THEN category_by
    END AS TEXT) AS category_by,
    CAST(CASE
        WHEN corrected_language IS NOT NULL THEN 'maintainer'
        WHEN new_language IS NOT NULL THEN identifier
        WHEN language IS NOT NULL THEN language_by
    END AS TEXT) AS language_by
FROM battles
LEFT JOIN labels ON labelled = battles.id
LEFT JOIN corrections USING (battle_id);

CREATE VIEW vote_log AS
SELECT
    model_a, model_b, winner, CAST(1 AS INTEGER) AS count, battle_id, question_id, turn,
    battle_log.voter AS voter, time, prompt, response_a, response_b, conversation_a, conversation_b,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    category, language, CAST('arena' AS TEXT) AS source, seconds_to_vote, draw_probability,
    CAST(CASE
        WHEN excluded IS NOT NULL THEN excluded
        WHEN EXISTS (SELECT 1 FROM excluded_voters) AND votes.voter IN (SELECT voter FROM excluded_voters)
            THEN 'voter_excluded'
        WHEN EXISTS (SELECT 1 FROM rulings_in_force) AND votes.battle IN (SELECT vote_id FROM ruled_votes)
            THEN (SELECT excluded_as FROM ruled_out WHERE vote_id = votes.battle ORDER BY ruling)
    END AS TEXT) AS excluded,
    stopped_turns, CAST(NULL AS REAL) AS share_a, CAST(NULL AS INTEGER) AS sideless, network, votes.battle AS vote_id,
    reason_tags, reason_note, topic, category_by, language_by
FROM votes JOIN battle_log ON battle_log.id = votes.battle
UNION ALL
SELECT
    model_a, model_b, winner, count, battle_id, question_id, turn,
    voter, time, prompt, response_a, response_b, conversation_a, conversation_b,
    length_a, headers_a, lists_a, bold_a, length_b, headers_b, lists_b, bold_b,
    CAST(coalesce(corrected_category, new_category, category) AS TEXT) AS category,
    CAST(coalesce(corrected_language, new_language, language) AS TEXT) AS language,
    source, seconds_to_vote, draw_probability,
    CAST(CASE
        WHEN excluded IS NOT NULL THEN excluded
        WHEN EXISTS (SELECT 1 FROM excluded_voters) AND voter IN (SELECT voter FROM excluded_voters)
            THEN 'voter_excluded'
        WHEN EXISTS (SELECT 1 FROM rulings_in_force) AND -imported_votes.id IN (SELECT vote_id FROM ruled_votes)
            THEN (SELECT excluded_as FROM ruled_out WHERE vote_id = -imported_votes.id ORDER BY ruling)
    END AS TEXT) AS excluded,
    stopped_turns, share_a, sideless, network, CAST(-id AS INTEGER) AS vote_id,
    reason_tags, reason_note,
    CAST((SELECT name FROM topic_names WHERE topic_names.topic = labels.topic) AS TEXT) AS topic,
    CAST(CASE
        WHEN corrected_category IS NOT NULL THEN 'maintainer'
        WHEN new_category IS NOT NULL THEN classifier
        WHEN category IS NOT NULL THEN 'import'
    END AS TEXT) AS category_by,
    CAST(CASE
        WHEN corrected_language IS NOT NULL THEN 'maintainer'
        WHEN new_language IS NOT NULL THEN identifier
        WHEN language IS NOT NULL THEN 'import'
    END AS TEXT) AS language_by
FROM imported_votes
LEFT JOIN labels ON labelled = -imported_votes.id
LEFT JOIN corrections USING (battle_id)
WHERE +part IN (SELECT id FROM live_parts);  -- the plus keeps SQLite off the index, which would reorder the rows

-- Battles that ended without a vote, in the same columns. Open ones are left out, which keeps them blind.
CREATE VIEW unvoted_log AS
SELECT
    model_a, model_b, NULL AS winner, 1 AS count, battle_id, question_id,
    (SELECT count(*) FROM kept_turns WHERE battle = id) AS turn,
    voter, updated AS time, prompt, response_a, response_b, conversation_a, conversation_b,
    NULL AS length_a, NULL AS headers_a, NULL AS lists_a, NULL AS bold_a,
    NULL AS length_b, NULL AS headers_b, NULL AS lists_b, NULL AS bold_b,
    category, language, 'arena' AS source, NULL AS seconds_to_vote, draw_probability, state AS excluded,
    NULL AS stopped_turns, NULL AS share_a, NULL AS sideless, network, NULL AS vote_id,
    NULL AS reason_tags, NULL AS reason_note, topic, category_by, language_by
FROM battle_log
WHERE state IN ('failed', 'stopped', 'abandoned');

DROP VIEW judge_log;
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
    coalesce(corrected_category, category) AS category, coalesce(corrected_language, language) AS language,
    'model-labelled' AS source, NULL AS seconds_to_vote, NULL AS draw_probability,
    iif('unparsed' IN (winner_forward, winner_swapped), 'unparsed', NULL) AS excluded,
    winner_forward, winner_swapped,
    winner_forward != winner_swapped AND 'unparsed' NOT IN (winner_forward, winner_swapped) AS inconsistent,
    explanation_forward, explanation_swapped
FROM judgements LEFT JOIN corrections USING (battle_id)
WHERE winner_forward IS NOT NULL AND winner_swapped IS NOT NULL;
