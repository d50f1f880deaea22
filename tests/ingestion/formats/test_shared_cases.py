"""The invented exports that lie beside the checkout, each with its right values."""

import json
import shutil
from pathlib import Path

import pytest

from tests.builders import derived_tables, loaded
from tests.conftest import PUBLIC_DATA
from walkaway.ingestion.counts import account
from walkaway.ingestion.misreading import reading_warnings

CASES = sorted((PUBLIC_DATA.parent / "cases").glob("*/*/expected.json"))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.parent.name)
def test_a_shared_case_gives_its_right_values(case):
    shutil.copytree(case.parent, Path(), dirs_exist_ok=True, copy_function=shutil.copyfile)
    expected = json.loads(case.read_text("utf-8"))
    with loaded(*expected["args"][::2]) as context:
        counts = vars(account(context.store, context.job).conversations)
        turns = context.store.value("select sum(customer_turns) from conversations")
        texts = [row[-1] for row in derived_tables(context)[1]]
        warnings = reading_warnings(context.store)
    assert bool(warnings) == ("right" in expected)
    assert counts.items() >= expected["conversations"].items()
    assert turns == expected["customer_turns"] or warnings
    assert not any(never in text for never in expected.get("never_in_text", ()) for text in texts)
    assert set(expected.get("always_in_text", ())) <= set(texts)
