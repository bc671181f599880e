"""Rewrites a database of simulated battles, of any format, in ways that its triggers forbid."""

import sqlite3
from contextlib import closing, contextmanager
from random import Random


@contextmanager
def without_triggers(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        triggers = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
        for name, _ in triggers:
            connection.execute(f"DROP TRIGGER {name}")
        yield connection
        for _, sql in triggers:
            connection.execute(sql)


def replace_text(path, prompts, answers):
    """Draws each prompt and answer from these. It ends in its row's number, so that no cache can skip a repeat."""
    random = Random(0)
    with without_triggers(path) as connection:
        connection.create_function("some_prompt", 0, lambda: random.choice(prompts))
        connection.create_function("some_answer", 0, lambda: random.choice(answers))
        connection.execute("UPDATE turns SET prompt = some_prompt() || ' #' || rowid")
        connection.execute("UPDATE answers SET text = some_answer() || ' #' || rowid")


def make_private(path, model):
    """Makes it a model that was never published, with a clue of each kind."""
    described = """
        private = 1, model = 'acornlabs/Hazel-2-70B', provider = 'Acorn Labs', family = 'Hazel',
        licence = 'Hazel Community Licence', aliases = '["Filbert"]'
    """
    with without_triggers(path) as connection:
        connection.execute(f"UPDATE entrants SET {described} WHERE name = ?", [model])
        connection.execute("UPDATE models SET codename = 'quiet-otter' WHERE name = ?", [model])
        connection.execute("DELETE FROM ledger WHERE model = ? AND event = 'published'", [model])
