"""The rows of totals that spreadsheets and payment providers put under the payments."""

import re
from collections.abc import Iterable, Iterator, Sequence

from walkaway.ingestion.column_names import candidates

_LABEL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|suma|gesamt\w*)\b.{0,30}"
    "|[総总合小累](計|计).{0,10}|総合計|总交易单数",
    re.IGNORECASE,
)
_TIME_OR_ADDRESS = re.compile(r"\d[:時]\d\d|\d{10}|\d{5}[.,]\d{4}|@")


def without_totals(
    records: Iterable[tuple[int, list[str]]], header: Sequence[str], totals: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """The lines of the rows that it leaves out are added to `totals`."""
    amounts = candidates("payments", "amount", header)
    is_under_labels = False
    for line, cells in records:
        filled = {place: cell.strip() for place, cell in enumerate(cells) if cell.strip()}
        is_labelled = bool(_LABEL.fullmatch(next(iter(filled.values()), "")))
        is_total = is_labelled or is_under_labels or filled.keys() <= set(amounts)
        if is_total and not any(map(_TIME_OR_ADDRESS.search, cells)):
            totals.append(line)
            # WeChat Pay's summary is a row of names, and then a row of figures.
            is_under_labels = is_labelled and len(filled) > 1 and not re.search(r"\d", "".join(cells))
        else:
            is_under_labels = False
            yield line, cells
