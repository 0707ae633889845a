import copy
import shutil

import pytest

from formnlu_core.lake import landing
from formnlu_core.lake.entries import Correction
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.slots import slot_at
from formnlu_core.register import api
from formnlu_core.register.corroboration.verdicts import apply_verdicts, verdicts_in
from tests.register.filings import ACNS, KESTREL, PLOVER, WATTLE, add, filing
from tests.support.lakes import contents, rows

A, B = ACNS[:2]
SLIP = "Kestrel Capita1 Pty Lid"


def first(**more):
    details = {"present": (6_300_123, 6.3), "signature_date": "2020-01-13"}
    return filing("603", **{"day": "2020-01-10"} | details | more)


def second(**more):
    details = {"previous": (6_300_123, 6.3), "present": (9_000_456, 7.5), "previous_notice_date": "2020-01-13"}
    return filing("604", **{"day": "2020-09-02"} | details | more)


def named(acn=None, **more):
    return {"holder_id": acn, "holder_acn": acn, **more}


VOTES = {"present_votes": [6_800_123, 6_300_123]}
# The notice in doubt, the others, the path, and the value that the tables must then show. None is for held.
CASES = {
    "votes, by the next": (first(held=VOTES), [second()], "present_votes", 6_300_123),
    "a row of the voting table": (first(held=VOTES), [second()], "holdings.0.present_votes", 6_300_123),
    "a percentage, by the last": (second(held={"previous_pct": [6.8, 6.3]}), [first()], "previous_pct", 6.3),
    "no likely reading": (first(held={"present_votes": [6_800_123, 6_300_128]}), [second()], "present_votes", None),
    "a refiling": (first(held=VOTES), [first(copy=1)], "present_votes", None),
    "a shared doubt": (first(held=VOTES), [second(scanned={"previous_votes": [6_800_123]})], "present_votes", None),
    "both held": (first(held=VOTES), [second(held={"previous_votes": [6_300_123, 6_800_123]})], "present_votes", None),
    "witnesses that differ": (first(held=VOTES), [second(), second(previous=(6_800_123, 6.3))], "present_votes", None),
    "another holder's notice": (first(held=VOTES), [second(holder_name=PLOVER)], "present_votes", None),
    "a day": (
        second(held={"previous_notice_date": ["2020-01-18", "2020-01-13"]}),
        [first()],
        "previous_notice_date",
        "2020-01-13",
    ),
    "days too near to tell": (first(held={"event_date": ["2020-01-13", "2020-01-10"]}), [second()], "event_date", None),
    "the total votes": (
        first(held={"present_pct": [6.8, 6.3]}),
        [first(day="2020-02-03", holder_name=PLOVER, present=(12_000_234, 12.0))],
        "present_pct",
        6.3,
    ),
    "a class": (
        first(held={"security_class": ["Ordlnary", "Ordinary"]}),
        [second()],
        "holdings.0.security_class",
        "Ordinary",
    ),
    "a name": (first(held={"holder_name": [SLIP, KESTREL]}), [second(previous=(1, 1.0))], "holder_name", KESTREL),
    "a name in a copy": (first(held={"holder_name": KESTREL}), [first(copy=1)], "holder_name", None),
    "a name, by its ACN": (first(**named(A), held={"holder_name": SLIP}), [second(**named(A))], "holder_name", KESTREL),
    "a name unlike its ACN's": (
        first(**named(A), held={"holder_name": PLOVER}),
        [second(**named(A))],
        "holder_name",
        None,
    ),
    "another legal form": (
        first(**named(A), held={"holder_name": "Plover Funds NL"}),
        [second(**named(A, holder_name=PLOVER))],
        "holder_name",
        None,
    ),
    "an ID": (first(held={"holder_id": [B, A]}), [second(**named(A))], "holder_id", A),
    "a slip in a name": (
        first(**named(A, holder_name="Kestrel Capltal Pty Ltd"), scanned={"holder_name": []}),
        [second(**named(A))],
        "holder_name",
        KESTREL,
    ),
    "a filer's own spelling": (first(**named(A, holder_name=SLIP)), [second(**named(A))], "holder_name", SLIP),
    "a sister fund": (
        first(**named(A, holder_name="Kestrel Fund 1"), scanned={"holder_name": []}),
        [second(**named(A, holder_name="Kestrel Fund 7"))],
        "holder_name",
        "Kestrel Fund 1",
    ),
    "a look-alike digit": (
        first(present=(6_800_123, 6.3), scanned={"present_votes": []}),
        [second()],
        "present_votes",
        None,
    ),
    "no look-alike": (
        first(present=(6_100_123, 6.3), scanned={"present_votes": []}),
        [second()],
        "present_votes",
        6_100_123,
    ),
    "a text layer": (first(present=(6_800_123, 6.3)), [second()], "present_votes", 6_800_123),
    "a look-alike in an ID": (
        first(holder_id="000000079", scanned={"holder_id": []}),
        [second(**named(A))],
        "holder_id",
        None,
    ),
}


def published(lake, filed):
    """The notice's row, with its voting table's by path. The filing is known by its signatory."""
    (notice,) = (row for row in rows(lake, "notices") if row["signatory_name"] == filed.notice.signatory_name)
    (holding,) = (row for row in rows(lake, "holdings") if row["notice_id"] == notice["notice_id"])
    return notice | {f"holdings.0.{name}": value for name, value in holding.items()}


@pytest.mark.parametrize(("doubted", "others", "path", "expected"), CASES.values(), ids=CASES)
def test_what_other_notices_decide(tmp_path, doubted, others, path, expected):
    doubted.notice.signatory_name = "Robin"
    found = published(add(tmp_path, [doubted, *others]), doubted)
    assert (str(found[path]), path in found["held_fields"]) == (str(expected), expected is None)

    # The review page lays the same verdicts over the record.
    apply_verdicts(record := copy.deepcopy(doubted.notice), verdicts_in(found["notice_id"], found["checks"]))
    assert str(slot_at(record, path).value) == str(expected)
    assert sorted(item.field for item in record.review) == sorted(found["held_fields"])


def states(lake):
    query = """SELECT present_votes, status, guess, settled_by = (SELECT notice_id FROM notices WHERE form = '604')
        FROM notices JOIN documents USING (document_id) JOIN fields USING (notice_id)
        WHERE form = '603' AND field = 'present_votes'"""
    frame = api.sql(query, lake).astype(object)
    return tuple(frame.where(frame.notna(), None).iloc[0])


def test_a_verdict_reaches_an_older_part_and_goes_when_its_witness_does(tmp_path, monkeypatch):
    monkeypatch.setattr(landing, "PART_WEIGHT", 1)
    lake = add(tmp_path, [first(held=VOTES)])
    alone = contents(lake)
    assert states(lake) == (None, "needs_review", "6800123", None)
    add(lake, [second()])
    assert states(lake) == (6_300_123, "ok", None, True)
    assert list(api.history(WATTLE, lake).votes) == [6_300_123, 9_000_456]

    settled = contents(lake)
    for folder in ("notices", "fields", "positions", "_register"):
        shutil.rmtree(lake / folder)
    assert contents(add(lake, [])) == settled

    witness = "SELECT source_uri FROM positions WHERE form = '604'"
    landing.forget(Journal(Lake.open(lake)), list(api.sql(witness, lake).source_uri))
    assert contents(add(lake, [])) == alone


def test_a_contradicted_value_joins_the_queue_until_a_person_decides(tmp_path):
    lake = add(tmp_path, [first(present=(6_800_123, 6.3), scanned={"present_votes": []}), second()])
    assert states(lake) == (None, "needs_review", "6800123", True)
    (notice_id,) = (row["notice_id"] for row in rows(lake, "notices") if row["held_fields"])
    Journal(Lake.open(lake)).add_corrections([Correction(notice_id, "present_votes", 6_800_123, "Robin")])
    assert states(add(lake, [])) == (6_800_123, "ok", None, None)
