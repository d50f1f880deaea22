"""What a column holds, going by its values. A score above 0 makes it a candidate."""

import re

import pandas as pd

_TIME = re.compile(r".*\d\d?[:時]\d\d.*|1\d{9}(\d{3})?(\.\d+)?")


def as_frame(records: list[dict[str, str | None]], header: list[str] | None = None) -> pd.DataFrame:
    rows = pd.DataFrame(records) if records else pd.DataFrame(columns=header)
    return rows.astype(object).fillna("").astype(str).apply(lambda cells: cells.str.strip())


def filled_cells(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {name: rows.loc[rows[name] != "", name] for name in rows if (rows[name] != "").any()}


def time_score(cells: pd.Series) -> float:
    return float(cells.head(200).str.fullmatch(_TIME).mean() - 0.8)


def role_score(cells: pd.Series) -> float:
    """A few short values that keep changing from one row to the next."""
    is_fit = 2 <= cells.nunique() <= 6 and cells.str.len().max() <= 30
    return float((cells != cells.shift()).mean() - 0.3 - 0.02 * cells.nunique()) if is_fit else 0


def text_score(cells: pd.Series) -> float:
    return float(cells.str.len().mean() * cells.str.len().std() * cells.nunique() / len(cells))


def address_score(cells: pd.Series) -> float:
    return float(cells.str.fullmatch(r"\S+@\S+").mean() - 0.8)
