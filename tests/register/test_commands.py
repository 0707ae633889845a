import csv
import io
import json
import re
import subprocess
import sys

import pytest
from PIL import Image

from formnlu_core.errors import UsageError
from formnlu_core.lake.schemas import TABLES
from formnlu_core.register import api
from formnlu_core.register.database import TABLE_NAMES
from formnlu_core.register.schemas import REGISTER_TABLES
from tests.register.filings import ACNS, KESTREL, PLOVER, WATTLE, add, filing

AWKWARD = "=1+1 O'Finch\x1b[2J $x^$ \"; --"
FILINGS = [
    filing("603", "2020-01-10", present=(6_000_000, 6.0), company_acn=ACNS[0], ticker="WTL"),
    filing("604", "2020-03-02", (6_000_000, 6.0), (5_500_000, 5.5), company_name="WATTLE RESOURCES LTD"),
    filing("603", "2020-02-01", present=(9_000_000, 9.0), holder_name=PLOVER, ticker="PLV"),
    filing("605", "2021-02-01", holder_name=PLOVER, ticker="PLV"),
    filing("603", "2020-02-01", present=(50, 5.0), company_name="Wattle Gold NL", holder_name=PLOVER, ticker="PLV"),
    filing("603", "2020-02-01", present=(70, 7.0), company_name="Banksia Ltd", company_text="Banksia Ltd (BKS)"),
    filing("603", "2020-02-01", present=(80, 8.0), company_name="Banksia Ltd", holder_name=AWKWARD),
    filing("603", "2020-02-01", present=(90, 9.0), company_name="Banksia Ltd", holder_name="Kestral Capital Pty Ltd"),
    filing("603", "2020-02-01", present=(60, 6.0), company_name="Banksia Ltd", holder_name=None),
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return add(tmp_path_factory.mktemp("lakes") / "Aldo's lake *", FILINGS)


@pytest.mark.parametrize(
    "name",
    [
        WATTLE,
        "resources",
        "Resour",
        "ASX:WTL",
        "wattle resources",
        "Wattle Resources Ltd.",
        ACNS[0],
        "ABN 89 000 000 019",
        "wtl",
        "WTL.AX",
    ],
)
def test_a_company_is_named_by_name_number_or_ticker(lake, name):
    assert list(api.holders(name, lake, as_of="2020-06-30").holder) == [PLOVER, KESTREL]


def test_a_ticker_comes_from_a_notice_too_but_is_never_the_holders(lake):
    assert set(api.history("BKS", lake).company) == {"Banksia Ltd"}
    with pytest.raises(UsageError, match="no company 'PLV'"):
        api.holders("PLV", lake)


def test_an_ambiguous_or_unknown_name_lists_the_near_ones(lake, formnlu):
    ambiguous = formnlu("holders", "Wattle", "--lake", lake, check=False)
    assert (ambiguous.returncode, ambiguous.stdout) == (2, "")
    assert f"{WATTLE}  ({ACNS[0]})" in ambiguous.stderr
    assert "Wattle Gold NL  (name:wattlegoldnl)" in ambiguous.stderr
    assert list(api.holders("name:wattlegoldnl", lake).pct) == [5.0]
    with pytest.raises(UsageError, match="The nearest are:\n  Banksia Ltd"):
        api.holders("Banskia", lake)
    with pytest.raises(UsageError, match="no holder ''"):
        api.positions("", lake)
    with pytest.raises(UsageError, match="'31/02/2020' is not a date"):
        api.holders("WTL", lake, as_of="31/02/2020")


def test_the_table_for_people(lake, formnlu):
    lines = formnlu("holders", "WTL", "--lake", lake, "--as-of", "2021-03-02").stdout.splitlines()
    assert lines[0] == f"Holders of {WATTLE} (ACN {ACNS[0]}), as of 2021-03-02"
    assert re.fullmatch(
        rf"{KESTREL}  2020-03-02  1.0y  5,500,000  5.50  -500,000   -0.50  disposed  \w+.pdf p.1", lines[4]
    )
    assert lines[6] == "Together 5.50%."


def test_a_holders_positions_now_and_ever(lake, formnlu):
    def companies(*options):
        answer = formnlu("positions", "Plover", "--lake", lake, "--format", "json", *options)
        return [(row["company"], row["form"]) for row in json.loads(answer.stdout)]

    assert companies() == [("Wattle Gold NL", "603")]
    assert companies("--all") == [("Wattle Gold NL", "603"), (WATTLE, "603"), (WATTLE, "605")]
    assert list(api.holder_history("Plover", lake).move) == ["opened", "opened", "closed"]


def test_a_notices_text_stays_text(lake, formnlu, tmp_path):
    table = formnlu("history", "Banksia", "--lake", lake, "--plot", tmp_path / "plot.png")
    assert "\x1b" not in table.stdout
    assert "name no holder: 1" in table.stderr
    assert Image.open(tmp_path / "plot.png").size == (1200, 600)

    query = "SELECT holder, -votes AS n FROM positions WHERE pct = 8"
    sheet = formnlu("sql", query, "--lake", lake, "--format", "csv").stdout
    assert list(csv.reader(io.StringIO(sheet))) == [["holder", "n"], ["'" + AWKWARD, "-80"]]
    assert json.loads(formnlu("sql", query, "--lake", lake, "--format", "json").stdout) == [
        {"holder": AWKWARD, "n": -80}
    ]
    assert list(api.positions(AWKWARD, lake).pct) == [8.0]
    assert list(api.sql("SELECT pct FROM positions WHERE holder = $name", lake, name=AWKWARD).pct) == [8.0]


def test_sql_has_every_table_and_explains_a_mistake(lake, formnlu):
    assert set(api.sql("SHOW TABLES", lake).name) == set(TABLE_NAMES) == {*TABLES, *REGISTER_TABLES}
    assert list(api.sql("SELECT count(*) AS n FROM Notices WHERE year = 2021", lake).n) == [1]
    assert json.loads(formnlu("sql", "FROM runs", "--lake", lake, "--format", "json").stdout) == []
    mistaken = formnlu("sql", "FROM notice", "--lake", lake, check=False)
    assert mistaken.returncode == 2
    assert "The tables are notices, documents" in mistaken.stderr


def test_a_command_loads_no_data_frame_library(lake):
    command = [sys.executable, "-X", "importtime", "-m", "flows.cli", "holders", "WTL", "--lake", lake]
    imported = {
        line.rpartition(" ")[2] for line in subprocess.run(command, capture_output=True, text=True).stderr.split("\n")
    }
    assert imported & {"duckdb", "pandas", "pyarrow", "numpy", "prefect"} == {"duckdb"}


def test_a_suggestion_merges_once_it_is_put_in_the_aliases(tmp_path, formnlu):
    lake = add(tmp_path / "lake", FILINGS)
    suggested = formnlu("aliases", "--lake", lake, "--format", "csv").stdout
    assert suggested.splitlines()[1:] == [f"holder,Kestral Capital Pty Ltd,,{KESTREL},the names are alike"]
    (lake / "aliases.csv").write_text(suggested)
    written = {file: file.stat().st_mtime_ns for file in lake.rglob("*")}
    assert "Kestral Capital Pty Ltd" not in set(api.holders("Banksia", lake).holder)
    assert {file: file.stat().st_mtime_ns for file in lake.rglob("*")} == written  # a query never writes the lake

    (tmp_path / "bad.csv").write_text("name,entity\nA,\n")
    refused = formnlu("aliases", "--lake", lake, "--use", tmp_path / "bad.csv", check=False)
    assert (refused.returncode, (lake / "aliases.csv").read_text()) == (1, suggested)
    (lake / "aliases.csv").unlink()
    assert "Kestral Capital Pty Ltd" in set(api.holders("Banksia", lake).holder)


def test_an_alias_that_matches_nothing_is_named(tmp_path):
    lake = add(tmp_path, FILINGS[:1])
    (lake / "aliases.csv").write_text(f"name,entity\n{KESTREL},Kestrel\nKestrel,Falcon\nNobody Ltd,Falcon\n")
    for _ in ("before a run", "and after it"):
        with pytest.warns(UserWarning, match="line 4: no notice has this name") as warned:
            assert list(api.holders("Wattle", lake).holder) == ["Falcon"]
        assert len(warned) == 1
        add(lake, [])


def test_a_lake_on_s3(s3_bucket, formnlu, tmp_path):
    lake = add(f"{s3_bucket}/lake", FILINGS)
    (tmp_path / "aliases.csv").write_text(f"name,entity\n{KESTREL},Kestrel Group\n")
    formnlu("aliases", "--lake", lake, "--use", tmp_path / "aliases.csv")
    answer = json.loads(formnlu("holders", "WTL", "--lake", lake, "--format", "json").stdout)
    assert [(row["holder"], row["votes"]) for row in answer] == [("Kestrel Group", 5_500_000)]
