"""Turns one source of votes into rows in our columns, a part at a time."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from ranking.errors import InputError
from ranking.logs.columns import ColumnReader, origin
from ranking.logs.plan import NoLayoutError, Plan, plan_for
from ranking.logs.reading import Reading
from ranking.logs.request import Request
from ranking.logs.rows import InvalidRows, without_filler
from ranking.logs.tables.files import Source, read_parts, read_table
from ranking.logs.tables.table import Choose, Query, Table, is_unnamed
from ranking.logs.times import is_day_first
from ranking.logs.values import labels
from ranking.logs.verdicts import VerdictReader, with_reasons

_SAMPLE_ROWS = 2000  # of a source with no layout


class SourceReader:
    """Reads the first part at once, so as to know the layout, and the others as `parts` is gone through."""

    def __init__(self, source: Source, request: Request) -> None:
        self._source = source
        self._request = request
        self._tables = self._planned_tables()
        self._table, self._plan = next(self._tables)  # of the latest part
        self._verdicts = VerdictReader(request.codes, self._plan.sides)
        self._columns = ColumnReader(day_first=cache(self._is_day_first))
        self._invalid = InvalidRows()
        self._rows = 0

    def parts(self) -> Iterator[pd.DataFrame]:
        """The votes, with the models' names as the source spells them.

        Unless invalid rows are to be skipped, none comes after one, and `InputError` is raised once all are counted.
        """
        for table, plan in chain([(self._table, self._plan)], self._tables):
            self._table, self._plan = table, plan
            votes = self._votes(table, plan)
            if self._request.skip_invalid or not self._invalid.total:
                self._rows += len(votes)
                yield votes
        if not self._request.skip_invalid:
            self._invalid.refuse(self._table.name, can_skip=True)
        if self._invalid.broken:  # rows that could not be split into cells are still counted, all in one last row
            self._rows += 1
            yield pd.DataFrame({"count": [float(self._invalid.broken)], "excluded": labels(pd.Series(["invalid"]))})

    def reading(self) -> Reading:
        """How the parts so far were read."""
        headings = self._table.headings
        plan = self._plan
        roles = {headings[own]: role for own, role in plan.roles.items()}
        unused = [heading for own, heading in headings.items() if own not in plan.roles and not is_unnamed(own)]
        return Reading(
            name=self._table.name,
            layout=plan.layout.about,
            roles=roles,
            unused=unused if roles else [],
            rows=self._rows,
            has_battle_ids="battle_id" in plan.columns,
            has_dashes=self._verdicts.took_a_dash_for_a_tie,
            doubts=plan.doubts,
        )

    def _planned_tables(self) -> Iterator[tuple[Table, Plan]]:
        """Each part with its plan, and its columns under the plan's names."""
        tables = read_parts(self._source, self._query(self._choose))
        try:
            first = next(tables)
        except NoLayoutError as error:
            yield self._square(error)
            return
        planned = map(self._planned, chain([first], tables))
        layout = plan_for(first.headings, self._request).layout
        if not layout.spans_rows:
            yield from planned
            return
        slimmed = [(replace(table, frame=layout.slim(table.frame)), plan) for table, plan in planned]
        yield Table.joined(table for table, _ in slimmed), slimmed[-1][1]

    def _planned(self, table: Table) -> tuple[Table, Plan]:
        plan = plan_for(table.headings, self._request)
        frame = pd.DataFrame({name: table.frame[own] for name, own in plan.columns.items()}, copy=False)
        required = [plan.columns[name] for name in plan.layout.required]
        # Only those say what is blank, so that a source gives the same rows whatever else is loaded.
        frame = without_filler(frame, header=required, telling=len(required))
        return replace(table, frame=frame), plan

    def _square(self, error: NoLayoutError) -> tuple[Table, Plan]:
        """The cells of a square table of wins. Any other table is refused, with the flags that would read it."""
        from ranking.logs.advice import advice_for  # here, since few logs need them
        from ranking.logs.layouts.square import SQUARE, as_cells, doubts_of

        try:
            sample = self._sample()
        except InputError:
            raise error from None
        cells = as_cells(sample)
        if cells is None:
            raise InputError(f"{error} {advice_for(sample, self._request)}") from None
        return cells, Plan(SQUARE, columns={}, roles={}, doubts=doubts_of(cells))

    def _sample(self) -> Table:
        """Every column of the first rows, which are more than the columns if the source has so many."""
        parts = []
        for part in read_parts(self._source, replace(self._query(None), part_rows=_SAMPLE_ROWS)):
            parts.append(part)
            if sum(len(each.frame) for each in parts) > len(part.headings):
                break
        return Table.joined(parts)

    def _votes(self, table: Table, plan: Plan) -> pd.DataFrame:
        frame, layout_faults = plan.layout.reshape(table.frame)
        file_rows = frame.index
        frame = frame.reset_index(drop=True)

        columns, reasons, verdict_faults = self._verdicts.read(frame)
        optional_columns, optional_faults = self._columns.read(frame, sorted(self._request.optional))
        columns |= optional_columns
        faults = [*layout_faults, *optional_faults, *verdict_faults]
        faults = [plan.in_the_sources_terms(fault) for fault in faults]
        invalid = self._invalid.add(table, file_rows, faults)
        columns["excluded"] = with_reasons(columns["excluded"], {"invalid": invalid, **reasons})
        if not plan.layout.has_sides:
            columns["sideless"] = np.ones(len(frame))
        return pd.DataFrame(columns, copy=False)

    def _is_day_first(self) -> bool | None:
        """Reads the whole column of times again, since one part's dates may not show which number is the day."""
        own = self._plan.columns[str(origin("time", self._plan.columns))]
        table = read_table(self._source, self._query(lambda keys: [key for key in self._choose(keys) if key == own]))
        return is_day_first(table.frame[own])

    def _choose(self, keys: Collection[str]) -> list[str]:
        return list(dict.fromkeys(plan_for(keys, self._request).columns.values()))

    def _query(self, choose: Choose | None) -> Query:
        request = self._request
        return Query(choose, encoding=request.encoding, view=request.view, part_rows=request.part_rows)
