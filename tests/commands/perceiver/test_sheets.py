from pathlib import Path

import pytest

from walkaway.core.errors import InputError
from walkaway.engine.labels.sheets import read_labels


def read(text, encoding="utf-8"):
    Path("ann.csv").write_bytes(text.encode(encoding))
    return [(label.turn, label.labeller, label.stage) for label in read_labels([Path("ann.csv")])]


@pytest.mark.parametrize(
    ("separator", "encoding", "ending", "start"),
    [
        (",", "utf-8-sig", "\r\n", ""),
        (";", "cp1252", "\r\n", "sep=;\r\n"),
        ("\t", "utf-16", "\n", ""),
        (",", "mac-roman", "\r", ""),
    ],
)
def test_a_sheet_is_read_however_it_was_saved(separator, encoding, ending, start):
    rows = ["Row ID|turn_to_label|Stage", 'T1|"café,\nplease"| Deciding ', "t2|later", "||"]
    assert read(start + ending.join(rows).replace("|", separator), encoding) == [("t1", "ann", "deciding")]


def test_each_column_of_stages_is_a_labeller_and_other_columns_are_ignored():
    text = "conversation_id,customer_turn,stage_bo,Cy,notes\nC1,2.0,engaging,resisting,unsure\n"
    assert read(text) == [(("C1", 2), "bo", "engaging"), (("C1", 2), "cy", "resisting")]


def test_files_of_one_name_are_different_labellers():
    paths = [Path(folder) / "sheet.csv" for folder in ("ann", "bo")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("row_id,stage\nt1,engaging\n")
    assert [label.labeller for label in read_labels([*paths, paths[0]])] == list(map(str, paths))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('row_id,turn_to_label,stage\nt1,"a\nb",\nt2,c,SECRET\n', r"ann.csv, line 4 \(spreadsheet row 3\)"),
        ("row_id,stage\nt1,engaging\nt1,deciding\n", "line 3: .* another stage in ann.csv, line 2"),
        ("conversation_id,customer_turn,stage\nc1,0,engaging\n", "line 2: customer_turn"),
        ("row_id,stage\nt1,\n", "no stage is filled in"),
        ("", "expected the row_id column"),
        ('row_id,stage,notes\nt1,engaging,"odd\nt2,deciding,\n', "line 2: not valid CSV"),
        ("PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(text)
    assert "SECRET" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "utf-16-le"])
def test_names_in_a_sheet_keep_their_letters(encoding):
    text = "conversation_id,customer_turn,stage_Мария\nразговор с покупателем,1,engaging\n"
    assert read(text, encoding) == [(("разговор с покупателем", 1), "мария", "engaging")]
