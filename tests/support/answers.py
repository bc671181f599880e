"""Reads files of what models really wrote."""

import gzip
import json


def read_answers(path):
    """The `answer` of each line of a JSON Lines file, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line)["answer"] for line in file if line.strip()]
