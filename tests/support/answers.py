"""Reads files of what models really wrote."""

import gzip
import json


def read_answers(path):
    """The answers in a JSON Lines file, which may be gzipped: each line's `answer`, or else Arena-Hard's `messages`."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file if line.strip()]
    replies = [row["messages"][-1]["content"] if "messages" in row else row for row in rows]
    return [reply["answer"] for reply in replies if "answer" in reply]
