"""Input past a limit is refused, in a process whose memory and processor time are capped."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.builders import chat, write_logs, write_table
from tests.conftest import ROOT

HEADER = ["conversation_id", "role", "content"]
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
from tests.builders import counted
from walkaway import InputError
for path in sys.argv[1:]:
    try:
        print(counted(path).conversations)
    except InputError as error:
        print(" ".join(str(error).split()))
"""


def parquet_of_six_gigabytes():
    texts = pa.DictionaryArray.from_arrays([0] * 12_000, ["a" * 500_000])
    table = pa.table([["c"] * 12_000, ["user"] * 12_000, texts], HEADER)
    pq.write_table(table, "a.parquet", compression="zstd", store_schema=False)
    return "a.parquet"


def workbook_with_a_far_row():
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    book.active.append(["c", "user", "Hi"])
    book.save("near.xlsx")
    with zipfile.ZipFile("near.xlsx") as near, zipfile.ZipFile("far.xlsx", "w") as far:
        for name in near.namelist():
            far.writestr(name, near.read(name).replace(b'<row r="2"', b'<row r="2000000000"'))
    return "far.xlsx"


def long_line():
    line = json.dumps(chat("c", padding=""))
    Path("line.jsonl").write_text(json.dumps(chat("c", padding="a" * (32 * 2**20 + 1 - len(line)))) + "\n")
    return "line.jsonl"


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to cap a process's memory")
def test_each_limit_gets_a_refusal_that_names_it(monkeypatch):
    wide = dict.fromkeys([*HEADER, *(f"c{n}" for n in range(100_000))], "user")
    refusals = {
        parquet_of_six_gigabytes(): "unpack to over 1,000 times",
        workbook_with_a_far_row(): "limit of 1,048,576 rows",
        write_logs("profile.jsonl", [chat("c", profile={"bio": "a" * 3_000_000})]): "100,000 characters",
        write_logs("id.jsonl", [chat("c") | {"id": "a" * 2_000_000}]): "1,000 characters",
        write_table("wide.csv", [wide]): "limit of 5,000",
        write_logs("wide.jsonl", [wide]): "limit of 5,000",
        long_line(): "32 MiB",
    }
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    ran = subprocess.run(
        [sys.executable, "-c", CAPPED, *refusals], capture_output=True, text=True, check=True
    )
    for line, cause in zip(ran.stdout.splitlines(), refusals.values(), strict=True):
        assert cause in line
