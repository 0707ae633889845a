import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formnlu_core.errors import UsageError
from formnlu_core.lake.years import parse_years, year_in_key, year_of_source


@pytest.mark.parametrize(
    ("key", "year"),
    [
        ("2008/a.pdf", 2008),
        ("year=2008/month=03/a.pdf", 2008),
        ("asxpdf/20080318/pdf/02019123.pdf", 2008),
        ("2008-03-18_BHP.pdf", 2008),
        ("BHP_2008-03-18.pdf", 2008),
        ("20080318_BHP.pdf", 2008),
        ("dump/2024/2008/a.pdf", 2008),
        ("02008123.pdf", None),
        ("20081123.pdf", None),
        ("2008.pdf", None),
        ("20081399/a.pdf", None),
        ("batch2008/a.pdf", None),
        ("2099/a.pdf", None),
    ],
)
def test_year_in_key(key, year):
    assert year_in_key(key) == year


@settings(derandomize=True, max_examples=50)
@given(st.dates(dt.date(1998, 1, 1), dt.date(2025, 12, 31)), st.integers(0, 10**12))
def test_a_serial_number_never_gives_or_changes_a_year(day, serial):
    assert year_in_key(f"inbox/{serial:08}.pdf") is None
    for folder in (f"{day:%Y}", f"{day:%Y%m%d}", f"{day:%Y/%m/%d}", f"dt={day}"):
        assert year_in_key(f"{folder}/{serial:08}.pdf") == day.year


@pytest.mark.parametrize(
    ("source", "year"),
    [
        ("/data/2008", 2008),
        ("/data/2008/03", 2008),
        ("/backups/2024/asx", None),
        ("s3://2008", None),
        ("s3://notices/asxpdf/20080318/pdf", 2008),
    ],
)
def test_year_of_source(source, year):
    assert year_of_source(source) == year


def test_years_as_asked_for():
    assert parse_years(["2008", "2003-2005", "2004, 2010"]) == [2003, 2004, 2005, 2008, 2010]
    for wrong in ("08", "2015-2003", "last"):
        with pytest.raises(UsageError, match=wrong):
            parse_years([wrong])
