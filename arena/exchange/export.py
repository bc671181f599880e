"""Writes an export: the votes, the model table and a data card."""

import json
from collections.abc import Callable, Iterator

from arena.exchange.card import Contents, data_card
from arena.exchange.layouts import CONVERSATIONS, JUDGED, PLAIN, TEXT, Row
from arena.exchange.personal_details import mask
from arena.exchange.plan import Plan
from arena.exchange.writers import write_csv, writer_for
from arena.models.visibility import PublicView, pseudonym
from arena.store.logs import LogReader
from ranking.toolkit import replacing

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


def write_export(plan: Plan, reader: LogReader, advance: Callable[[float], None]) -> Contents:
    """Writes the three files, and returns what they hold. If it fails, none of them changes."""
    write_votes = writer_for(plan.path)
    models = reader.models([*_MODEL_COLUMNS, "codename"])
    if plan.name_private:
        view = PublicView.unmasked()
    else:
        view = PublicView.of([*models, *reader.unentered_codenames()], reader.descriptions())
    contents = Contents()

    def batches() -> Iterator[list[Row]]:
        for batch in _public_batches(plan, reader, view, contents):
            rows = [shaped for row in batch for shaped in plan.shape.rows(row)]
            contents.add(rows)
            advance(len(batch))
            yield rows

    columns = plan.shape.columns | (plan.shape.text_columns if plan.with_text else {})
    with replacing(plan.path) as votes, replacing(plan.model_table) as table, replacing(plan.card) as card:
        write_votes(votes, columns, batches())
        # A model known only from imported votes has no dates, and so no row: an empty `published` would hide it.
        described = [row for row in map(view.describe, models) if row["model"] in contents.models]
        write_csv(table, dict.fromkeys(_MODEL_COLUMNS), [sorted(described, key=lambda row: row["model"])])
        card.write_text(data_card(plan, contents, _public_filters(plan, view), reader.notices()), encoding="utf-8")
    return contents


def _public_batches(plan: Plan, reader: LogReader, view: PublicView, contents: Contents) -> Iterator[list[Row]]:
    """The rows as the public may see them. All that is written comes from these."""
    reported = reader.reported()
    columns = [*(JUDGED if plan.judge else PLAIN), *(TEXT if plan.with_text else ())]
    for batch in reader.batches(columns):
        for row in batch:
            if plan.with_text:
                withheld = row["battle_id"] in reported or _gives_away(row, view)
                row.update(dict.fromkeys(TEXT) if withheld else _masked_text(row))
                contents.withheld += withheld
            if row["voter"]:
                row["voter"] = view.judge(row["voter"]) if plan.judge else pseudonym(row["voter"], plan.salt)
            row["model_a"] = view.name(row["model_a"])
            row["model_b"] = view.name(row["model_b"])
        yield batch


def _gives_away(row: Row, view: PublicView) -> bool:
    if not view.has_secrets:
        return False
    texts = [row[name] or "" for name in TEXT if name not in CONVERSATIONS]
    for name in CONVERSATIONS:  # an imported one can hold more than the prompt and the responses do
        texts += [message["content"] for message in json.loads(row[name] or "[]")]
    return view.gives_away("\n".join(dict.fromkeys(texts)), (row["model_a"], row["model_b"]))


def _masked_text(row: Row) -> Row:
    masked: Row = {}
    for name in TEXT:
        if row[name] is None:
            continue
        if name in CONVERSATIONS:
            masked[name] = [message | {"content": mask(message["content"])} for message in json.loads(row[name])]
        else:
            masked[name] = mask(row[name])
    return masked


def _public_filters(plan: Plan, view: PublicView) -> dict[str, object]:
    filters = {
        "since": plan.since,
        "until": plan.until,
        "category": plan.category,
        "judge": view.judge(plan.judge) if plan.judge else None,
        "models": len(plan.models),
    }
    return {name: value for name, value in filters.items() if value}
