"""A table's rows under the standard names, filtered, and with only words left as a message's content."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from walkaway.ingestion.column_names import bare, plain
from walkaway.ingestion.json_values import decoded
from walkaway.ingestion.messages import MessageReader
from walkaway.ingestion.payment_marks import PaymentMarks
from walkaway.ingestion.rows import Batches, Table, as_cell
from walkaway.ingestion.times import BEFORE_ZONE
from walkaway.ingestion.vocabulary import FALSE, TRUE

_BETWEEN_IDS = "\x1f"  # ingest/unpack_payments.sql splits on it
_MAY_BE_MORE_THAN_WORDS = r"^$|^[\[{]|<think"
_TIMES = ("timestamp", "paid_at", "ordered_at")
_DATES = ("date", "datum", "fecha", "data", "日付", "日期")
_CLOCKS = ("time", "uhrzeit", "zeit", "heure", "hora", "ora", "tijd", "時間", "時刻", "时间")


@dataclass
class MappedTable:
    table: Table
    standard: dict[str, list[int]]  # standard name -> places in the header, best first
    packed: dict[str, dict[str, int]]  # "profile" or "attributes" -> field -> place
    filters: dict[int, list[str]]
    reader: MessageReader | None
    marks: PaymentMarks | None = None
    rows_filtered: int = 0
    _is_content_json: bool | None = None

    @property
    def names(self) -> list[str]:
        return [*self.standard, *self.packed, "mark"]

    def column(self, name: str) -> str | None:
        return next((self.table.header[place] for place in self.standard.get(name, ())), None)

    def batches(self) -> Batches:
        for batch in self.table.batches:
            size = len(batch[0])
            if "amount" in self.standard:
                # WeChat Pay puts a backtick before each cell, so that Excel takes it for text.
                batch = [batch[0], *(pc.utf8_ltrim(column, "`") for column in batch[1:])]
            for place, wanted in self.filters.items():
                matches = pc.is_in(_lowered(batch[place + 1]), pa.array(wanted, pa.string()))
                batch = [column.filter(matches) for column in batch]
            lines, *columns = batch
            self.rows_filtered += size - len(lines)
            absent = pa.nulls(len(lines), pa.string())
            cells = {name: self._cells(name, columns) if at else absent for name, at in self.standard.items()}
            if self.reader and len(lines):
                cells["role"], cells["content"] = self._said(self.reader, cells, columns)
            yield [
                lines,
                *cells.values(),
                *(_as_json(columns, fields) if fields else absent for fields in self.packed.values()),
                self.marks.of(lines, columns) if self.marks else absent,
            ]

    def _cells(self, name: str, columns: Sequence[pa.Array]) -> pa.Array:
        first, *others = self.standard[name]
        if name in _TIMES:
            return self._times(first, columns)
        cells = columns[first]
        for place in others:
            if "amount" in self.standard and name.endswith("_id"):
                cells = pc.binary_join_element_wise(
                    cells, columns[place], _BETWEEN_IDS, null_handling="replace"
                )
            else:
                cells = pc.if_else(pc.equal(_lowered(cells), ""), columns[place], cells)
        return cells

    def _times(self, place: int, columns: Sequence[pa.Array]) -> pa.Array:
        cells, header = columns[place], self.table.header
        names = list(map(bare, header))
        dates = [other for other, name in enumerate(names) if name in _DATES and other != place]
        if names[place] in _CLOCKS and dates:
            days = pc.replace_substring_regex(columns[dates[0]], r"[T ]00:00:00(\.0+)?$", "")
            joined = pc.binary_join_element_wise(days, cells, " ")
            cells = pc.if_else(pc.match_substring_regex(cells, r"^\s*\d\d?:"), joined, cells)
        if plain(header[place]).endswith(("(utc)", "utc", "gmt")):
            cells = pc.replace_substring_regex(
                cells, r"^(.*[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)\s*$", r"\1Z"
            )
        for zone in (columns[place] for place in self.standard.get("timezone", ())):
            has_zone = pc.and_(
                pc.not_equal(_lowered(zone), ""), pc.match_substring_regex(cells, r"\d[:.,時]\d")
            )
            cells = pc.if_else(has_zone, pc.binary_join_element_wise(cells, zone, BEFORE_ZONE), cells)
        return cells

    def _said(
        self, reader: MessageReader, cells: Mapping[str, pa.Array], columns: Sequence[pa.Array]
    ) -> tuple[pa.Array, pa.Array]:
        """Only the rows that may be more than a role and words go through the reader, which is slow."""
        roles, contents = cells["role"], cells["content"]
        if self._is_content_json is None:
            # A JSON column quotes plain text too.
            is_json = pc.match_substring_regex(contents, r'^(?s:".*"|[\[{].*|null|)$')
            self._is_content_json = len(contents) > 1 and bool(pc.all(is_json).as_py())
        marked = {
            name: column
            for name, column in zip(self.table.header, columns, strict=True)
            if reader.mark_of(name)
            and reader.is_about_its_row(
                name, pc.unique(column).to_pylist(), _varies(column, cells["conversation_id"])
            )
        }
        is_odd = pc.or_(
            pc.match_substring_regex(
                contents.fill_null(""), "" if self._is_content_json else _MAY_BE_MORE_THAN_WORDS
            ),
            pc.match_substring_regex(roles.fill_null(""), r"^\{|Message"),
        )
        for name, column in marked.items():
            mark = str(reader.mark_of(name))
            unseen = [value for value in pc.unique(column).to_pylist() if reader.unseen_as(mark, value)]
            is_odd = pc.or_(is_odd, pc.is_in(column, pa.array(unseen, pa.string())))
        if not pc.any(is_odd).as_py():
            return roles, contents
        rows = zip(
            *(column.filter(is_odd).to_pylist() for column in (roles, contents, *marked.values())),
            strict=True,
        )
        said = (
            reader.said(role, self._unquoted(content), dict(zip(marked, others, strict=True)))
            for role, content, *others in rows
        )
        new_roles, new_contents = (
            pa.array(map(as_cell, read), pa.string()) for read in zip(*said, strict=True)
        )
        return pc.replace_with_mask(roles, is_odd, new_roles), pc.replace_with_mask(
            contents, is_odd, new_contents
        )

    def _unquoted(self, content: str | None) -> object:
        if not self._is_content_json or not content:
            return content
        return None if content == "null" else decoded(content) if content[0] == '"' else content


def _varies(cells: pa.Array, chats: pa.Array) -> bool:
    """Whether two neighbouring rows of one chat have different values."""
    return bool(pc.any(pc.and_(pc.equal(chats[1:], chats[:-1]), pc.not_equal(cells[1:], cells[:-1]))).as_py())


def _lowered(cells: pa.Array) -> pa.Array:
    return pc.utf8_lower(pc.utf8_trim_whitespace(cells.fill_null("")))


def _as_json(columns: Sequence[pa.Array], fields: Mapping[str, int]) -> pa.Array:
    rows = zip(*(columns[place].to_pylist() for place in fields.values()), strict=True)
    objects = ({name: cell for name, cell in zip(fields, row, strict=True) if cell} for row in rows)
    return pa.array((json.dumps(filled) if filled else None for filled in objects), pa.string())


def spellings(values: Sequence[str]) -> list[str]:
    """A whole number comes out of some tools as 1.0, and true as t."""
    lowered = [value.strip().lower() for value in values]
    truths = [spelling for value in lowered for spelling in {"true": TRUE, "false": FALSE}.get(value, ())]
    return lowered + truths + [f"{value}.0" for value in lowered if value.isdigit()]
