import json

import pandas as pd
import pytest
from pydantic import TypeAdapter

from tests.stats.made_pairs import made_pairs
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.slice_groups import as_text, group_values
from walkaway.stats.slices import Slices, by_slice


def measured(frame):
    return by_slice(frame, Resampler(frame, resamples=200))


def field(found, name):
    return next(one for one in found.slices if one.field == name)


def groups_of(name, values):
    texts = pd.Series([as_text(value) for value in values], dtype="str")
    return list(group_values(name, texts, pd.Series(range(len(values)))).cat.categories)


def test_a_shift_in_one_group_is_a_difference_in_bias_only():
    found = measured(made_pairs(customers=400, shift=lambda rows: rows["region"] == "south"))
    assert found.finding == "The bias differs by region."


def test_a_shift_in_one_groups_non_buyers_is_an_interaction():
    frame = made_pairs(
        customers=400, shift=lambda rows: 1.5 * ((rows["region"] == "south") & ~rows["is_buyer"])
    )
    region = field(measured(frame), "region")
    assert region.interaction_test.is_flagged
    south = next(group for group in region.groups if group.name == "south")
    means = frame[frame["region"] == "south"].groupby(["is_buyer", "conversation_id"])["difference"].mean()
    assert south.delta.estimate == pytest.approx(means[False].mean() - means[True].mean())
    assert south.delta.low > 0


def test_a_small_group_is_shown_but_cannot_move_the_test():
    plain, shifted = (
        field(measured(made_pairs(shift=lambda rows, by=by: by * (rows["region"] == "west"))), "region")
        for by in (0, 3)
    )
    west = next(group for group in shifted.groups if group.name == "west")
    assert west.is_small
    assert west.bias_non_buyers.estimate > 1
    assert west.bias_non_buyers.low is None
    assert shifted.bias_test.p_value == plain.bias_test.p_value


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        (
            "age",
            [18, 24, "25", 34.0, 40, 41, 70, None],
            ["under 25", "25–34", "35–44", "65 and over", "missing"],
        ),
        (
            "spend",
            [n + 0.5 for n in range(8)],
            ["under 2.5", "2.5 to under 4.5", "4.5 to under 6.5", "6.5 and over"],
        ),
        ("orders", [0] * 90 + list(range(1, 11)), ["under 1", "1 and over"]),
        ("city", [*"abcdefgh" * 3, "h", ""], [*"habcde", "other", "missing"]),
        ("agentVersion", ["1.1", "1.10"] * 3, ["1.1", "1.10"]),
        ("member", [True, False] * 3, ["false", "true"]),
    ],
)
def test_values_become_a_few_groups(name, values, expected):
    assert groups_of(name, values) == expected


def test_ids_and_free_text_are_named_and_their_values_never_shown():
    frame = made_pairs()
    frame["slices"] = [
        json.dumps(
            {
                "ref": f"SECRET{number}",
                "account": 7_000_000 + 977 * number,
                "bio": f"SECRET {number % 3} " + "and so on " * 8,
                "firstName": f"SECRET{number % 4}",
                "shop": "the only one",
            }
        )
        for number in frame["customer_id"]
    ]
    frame["language"] = frame["customer_id"].map(lambda number: ["en", "ja"][number % 2])
    found = measured(frame)
    assert set(found.skipped) == {"ref", "account", "bio", "firstName"}
    assert [one.field for one in found.slices] == ["language"]
    assert b"SECRET" not in TypeAdapter(Slices).dump_json(found)


def test_one_outcome_allows_a_test_of_the_bias_but_none_of_delta():
    frame = made_pairs()
    region = field(measured(frame[frame["is_buyer"]]), "region")
    assert region.bias_test is not None
    assert region.interaction_test is None
    assert {group.delta for group in region.groups} == {None}


def test_no_probes_give_no_slices():
    assert measured(made_pairs().head(0)).slices == []
