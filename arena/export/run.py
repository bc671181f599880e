"""Writes an export: the votes, the model table and a data card."""

import hmac
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from arena import consent
from arena.export.layouts import CONVERSATIONS, JUDGED, PLAIN, SHAPES, TEXT, VERDICTS, Layout, Row
from arena.export.masking import mask
from arena.export.writers import write_csv, writer_for
from arena.store.logs import LogReader
from ranking.board.selection import describe_exclusions
from ranking.report.escaping import for_markdown
from ranking.report.files import replacing

_MODEL_COLUMNS = (
    "model",
    "provider",
    "family",
    "licence",
    "submitted",
    "published",
    "retired",
    "variants_tested",
    "price",
)
_MASKING = (
    "E-mail addresses, phone and card numbers, IP addresses and API keys are masked, and the text of reported battles "
    "is withheld. Masking goes by shape, so it cannot catch names, postal addresses, account numbers, passwords, keys "
    "of unknown form, details spelt out or disguised, local phone numbers of most countries, or anything that "
    "identifies someone by context. Read a sample before publishing. Style counts are of the text before masking."
)


@dataclass(frozen=True)
class Export:
    path: Path
    layout: Layout
    with_text: bool
    name_private: bool
    salt: str
    filters: str  # in words
    judged: bool = False

    @property
    def model_table(self) -> Path:
        return self.path.with_suffix(".models.csv")

    @property
    def card(self) -> Path:
        return self.path.with_suffix(".card.md")


def write_export(export: Export, reader: LogReader, advance: Callable[[float], None]) -> int:
    """Returns the number of rows. If it fails, none of the three files changes."""
    shape, write = VERDICTS if export.judged else SHAPES[export.layout], writer_for(export.path)
    models, reported = reader.models([*_MODEL_COLUMNS, "codename"]), reader.reported()
    hidden = {m["model"]: m["codename"] for m in models if not m["published"] and not export.name_private}
    seen: set[str] = set()
    sources: Counter[str] = Counter()
    excluded: Counter[str] = Counter()
    dates: set[str] = set()

    def batches() -> Iterator[list[Row]]:
        for batch in reader.batches([*(JUDGED if export.judged else PLAIN), *(TEXT if export.with_text else ())]):
            rows = [shaped for row in batch for shaped in shape.rows(_for_others(row, export, hidden, reported))]
            seen.update(row[side] for row in rows for side in ("model_a", "model_b"))
            sources.update(row["source"] for row in rows)
            excluded.update(row["excluded"] for row in rows if row["excluded"])
            dates.update(row["time"][:10] for row in rows if row["time"])
            advance(len(batch))
            yield rows

    with replacing(export.path) as votes, replacing(export.model_table) as table, replacing(export.card) as card:
        write(votes, shape.columns | (shape.text_columns if export.with_text else {}), batches())
        described = {m["model"]: m for m in (_described(model, hidden, models) for model in models)}
        # A model known only from imported votes has no dates, and so no row: an empty `published` would hide it.
        write_csv(table, dict.fromkeys(_MODEL_COLUMNS), [[described[name] for name in sorted(seen & described.keys())]])
        text = (
            (files("arena.export") / "card.md")
            .read_text(encoding="utf-8")
            .format(
                file=for_markdown(export.path.name),
                version=version("pairwise-arena"),
                date=f"{datetime.now(UTC):%Y-%m-%d}",
                rows=sources.total(),
                models=len(seen),
                model_table=export.model_table.name,
                dates=f"{min(dates)} to {max(dates)}" if dates else "none",
                sources=for_markdown(", ".join(sorted(sources))) or "none",
                excluded=for_markdown(describe_exclusions(dict(excluded))) or "none",
                filters=for_markdown(export.filters) or "none",
                layout=shape.about,
                private="Unpublished models appear under "
                + ("their real names." if export.name_private else "codenames."),
                text=_MASKING if export.with_text else "Prompts and answers are left out.",
                notice=consent.NOTICE,
            )
        )
        card.write_text(text, encoding="utf-8")
    return sources.total()


def _for_others(row: Row, export: Export, hidden: dict[str, str], reported: set[str]) -> Row:
    if row["voter"] and not export.judged:
        row["voter"] = hmac.digest(export.salt.encode(), row["voter"].encode(), "sha256").hex()[:16]
    for side in ("model_a", "model_b"):
        row[side] = hidden.get(row[side], row[side])
    for name in TEXT if export.with_text else ():
        if row["battle_id"] in reported or row[name] is None:
            row[name] = None
        elif name in CONVERSATIONS:
            row[name] = [message | {"content": mask(message["content"])} for message in json.loads(row[name])]
        else:
            row[name] = mask(row[name])
    return row


def _described(model: Row, hidden: dict[str, str], models: list[Row]) -> Row:
    """An unpublished model's maker and family are told only once a sibling has been published."""
    if model["model"] not in hidden:
        return model
    kin = [(other["provider"], other["family"]) for other in models if (other["published"] or "") > model["submitted"]]
    secret = (
        {} if (model["provider"], model["family"]) in kin else dict.fromkeys(("provider", "family", "licence", "price"))
    )
    return model | secret | {"model": model["codename"]}
