import datetime as dt
import random
import shutil

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

from formnlu_core.domain.records import Measure, MeasureKind
from formnlu_core.lake import landing
from formnlu_core.lake.entries import Lodgement
from formnlu_core.lake.years import end_of_day
from formnlu_core.register import api, event_cache
from formnlu_core.register.schemas import REGISTER_TABLES
from tests.register.filings import ACNS, KESTREL, PLOVER, WATTLE, add, filing, trade

OPEN = filing("603", "2020-01-10", present=(600, 6.0), released="2020-01-14T00:00")
BUY = filing(
    "604", "2020-03-02", (600, 6.0), (800, 8.0), previous_notice_date="2020-01-13", released="2020-03-04T00:00"
)
DILUTE = filing("604", "2020-06-01", (800, 8.0), (810, 5.4), released="2020-06-03T00:00")
CEASE = filing("605", "2021-02-01", released="2021-02-03T00:00")


def rows(lake, columns):
    table = pq.read_table(lake / "positions").sort_by([(name, "ascending") for name in ("valid_from", "valid_to")])
    found = [[row[name] for name in columns.split()] for row in table.to_pylist()]
    return [tuple(str(value)[:10] if isinstance(value, dt.date) else value for value in row) for row in found]


def standing(lake, **when):
    return [None if pd.isna(pct) else pct for pct in api.holders(WATTLE, lake, **when).pct]


def test_a_603_opens_a_604_moves_and_a_605_closes(tmp_path):
    lake = add(tmp_path, [CEASE, BUY, OPEN, DILUTE])
    assert rows(lake, "valid_from valid_to votes pct change_votes change_points implied_total_votes move gap") == [
        ("2020-01-10", "2020-03-02", 600, 6.0, None, None, 10_000, "opened", False),
        ("2020-03-02", "2020-06-01", 800, 8.0, 200, 2.0, 10_000, "acquired", False),
        ("2020-06-01", "2021-02-01", 810, 5.4, 10, -2.6, 15_000, "diluted", False),
        ("2021-02-01", "2021-02-01", None, None, None, None, None, "closed", False),
    ]
    days = ["2020-01-09", "2020-01-10", "1/3/2020", dt.date(2020, 3, 2), "31 Jan 2021", "2021-02-01", None]
    assert [standing(lake, as_of=day) for day in days] == [[], [6.0], [6.0], [8.0], [5.4], [], []]


def test_a_backtest_sees_each_move_only_once_it_is_public(tmp_path):
    late = filing("604", "2020-04-01", (800, 8.0), (900, 9.0), released="2020-09-01T00:00")
    lake = add(tmp_path, [OPEN, BUY, late, DILUTE, CEASE])
    days = [
        "2020-01-13",
        "2020-01-14",
        "2020-03-03",
        "2020-05-01",
        "2020-06-03",
        "2020-09-02",
        "2021-02-02",
        "2021-02-03",
    ]
    seen = [standing(lake, as_of=day, known=True) for day in days]
    assert seen == [[], [6.0], [6.0], [8.0], [5.4], [5.4], [5.4], []]


def test_without_a_manifest_the_time_is_estimated_late_rather_than_early(tmp_path):
    on_a_friday = filing("603", "2020-01-10", present=(600, 6.0))
    signed_late = filing("604", "2020-02-03", (600, 6.0), (700, 7.0), signature_date="2020-02-20")
    given_late = filing("604", "2020-03-02", (700, 7.0), (800, 8.0))
    last = filing("605", "2020-05-04", previous_given_date="2020-03-25")
    assert rows(add(tmp_path, [on_a_friday, signed_late, given_late, last]), "known_at known_estimated") == [
        (day, True) for day in ("2020-01-14", "2020-02-20", "2020-03-25", "2020-05-06")
    ]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"present": (800, 8.0)}, ("2020-03-02", 800, "2020-03-04")),
        ({"present": (850, 8.5)}, ("2020-03-02", 850, "2020-03-20")),
        ({"present": (800, 8.0), "day": "2020-02-27"}, ("2020-02-27", 800, "2020-03-20")),
        ({"present": (850, 8.5), "day": "2020-02-27", "headline": "Amended notice"}, ("2020-02-27", 850, "2020-03-20")),
    ],
    ids=["refiled", "new figures", "new date", "new date and figures"],
)
def test_a_notice_filed_twice_or_amended_counts_once(tmp_path, second, expected):
    details = {
        "day": "2020-03-02",
        "previous": (600, 6.0),
        "previous_notice_date": "2020-01-13",
        "released": "2020-03-20T00:00",
    }
    lake = add(tmp_path, [filing("604", **details | second), OPEN, BUY])
    assert rows(lake, "valid_from votes known_at filings gap")[1:] == [(*expected, 2, False)]


@pytest.mark.parametrize(("day", "votes"), [("2020-01-13", [(700,)]), ("2023-01-13", [(600,), (700,)])])
def test_an_amended_603_replaces_only_a_recent_one(tmp_path, day, votes):
    amended = filing("603", day, present=(700, 7.0), headline="Corrected: becoming a substantial holder")
    assert rows(add(tmp_path, [OPEN, amended]), "votes") == votes


def test_rival_filings_that_nothing_ranks_publish_no_figure_until_the_next_notice_decides(tmp_path):
    rivals = [filing("603", "2020-01-10", present=(votes, 6.0)) for votes in (600, 601)]
    lake = add(tmp_path, rivals)
    assert rows(lake, "votes pct doubt") == [(None, 6.0, "rival_notices")]
    assert rows(add(lake, [BUY]), "votes doubt gap") == [(600, None, False), (800, None, False)]


def test_several_events_on_one_day_keep_their_order(tmp_path):
    day = "2020-03-02"
    onward = filing("604", day, (800, 8.0), (950, 9.5))
    out = filing("605", "2020-05-04", previous_notice_date="2020-03-03")
    back_in = filing("603", "2020-05-04", present=(510, 5.1))
    lake = add(tmp_path, [back_in, onward, OPEN, out, BUY])
    assert rows(lake, "votes gap") == [(600, False), (800, False), (950, False), (None, False), (510, False)]
    assert standing(lake, as_of=day) == [9.5]


def test_a_missing_notice_shows_as_a_gap(tmp_path):
    again = filing("603", "2022-01-10", present=(700, 7.0))
    lake = add(tmp_path, [OPEN, DILUTE, again])
    assert rows(lake, "gap change_votes") == [(False, None), (True, 10), (True, None)]
    assert rows(add(lake, [BUY, CEASE]), "gap") == [(False,)] * 5


@pytest.mark.parametrize(
    ("details", "doubt"),
    [
        ({"present": (800, None), "held": {"present_pct": 8.1}}, "held_figure"),
        ({"holder_name": None, "held": {"holder_name": "Xqzzt"}}, "no_name"),
        ({"company_name": None, "held": {"company_name": "Xqzzt"}}, "no_name"),
        (
            {"holder_name": None, "previous": (None, None), "held": {"holder_name": "Kcstrel Capita1 Pty Lid"}},
            "no_name",
        ),
    ],
)
def test_a_held_value_never_lets_the_older_figure_pass_as_current(tmp_path, details, doubt):
    doubtful = filing("604", **{"day": "2020-03-02", "previous": (600, 6.0), "present": (800, 8.0)} | details)
    current = api.holders(WATTLE, add(tmp_path, [OPEN, doubtful]))
    assert (list(current.holder), list(current.pct.isna()), list(current.doubt)) == ([KESTREL], [True], [doubt])


@pytest.mark.parametrize(
    "details",
    [
        {"day": None, "held": {"event_date": "2020-03-02"}},
        {"day": None, "year": 2020},
        {"day": None, "previous_notice_date": "2020-01-13"},
        {"day": "2142-03-02"},
        {"day": "2142-03-02", "signature_date": "2020-03-04"},
        {"day": "2142-03-02", "signature_date": "2142-03-04"},
    ],
)
def test_a_notice_with_no_sound_date_keeps_its_figures_and_hides_no_later_one(tmp_path, details):
    lake = add(tmp_path, [OPEN, filing("604", **{"previous": (600, 6.0), "present": (800, 8.0)} | details)])
    current = api.holders(WATTLE, lake)
    assert (list(current.pct), list(current.doubt), list(current.event_date.isna())) == ([8.0], ["no_date"], [True])
    assert standing(add(lake, [DILUTE])) == [5.4]


def test_a_604_tells_what_was_held_since_a_missing_notice(tmp_path):
    later = filing("604", "2020-06-01", (800, 8.0), (900, 9.0), previous_notice_date="2020-03-04")
    lake = add(tmp_path, [later])
    assert [standing(lake, as_of=day) for day in ("2020-03-03", "2020-03-04", "2020-06-01")] == [[], [8.0], [9.0]]
    assert [standing(lake, as_of=day, known=True) for day in ("2020-05-01", "2020-06-04")] == [[], [9.0]]
    assert rows(add(lake, [OPEN]), "valid_from valid_to pct inferred") == [
        ("2020-01-10", "2020-03-04", 6.0, False),
        ("2020-03-04", "2020-06-01", 8.0, True),
        ("2020-06-01", None, 9.0, False),
    ]
    assert rows(add(lake, [BUY]), "inferred") == [(False,)] * 3


@pytest.mark.parametrize(("present", "doubt"), [((740, 74.0), "odd_pct"), ((74, 7.4), None), ((7400, 74.0), None)])
def test_a_misplaced_point_is_doubted_but_no_consolidation_or_bid(tmp_path, present, doubt):
    lake = add(tmp_path, [filing("604", "2020-03-02", (600, 6.0), present)])
    assert rows(lake, "pct doubt") == [(present[1], doubt)]


def test_a_total_counts_current_substantial_holders_and_a_group_once(tmp_path):
    def opens(holder, votes, pct, day="2020-01-10", **more):
        return filing("603", day, present=(votes, pct), holder_name=holder, **more)

    filings = [
        opens("Aldo Finch", 3_000_123, 30.0),
        opens("Finch Family Pty Ltd", 3_000_123, 30.0),
        opens("Heron Ltd", 1_000_000, 10.0),  # two of one size, from a placement
        opens("Ibis Ltd", 1_000_000, 10.0),
        opens("Jabiru Ltd", 900_000, 9.0),
        opens("Old Ltd", 800_000, 8.0, "2009-01-10"),
        opens("Bidder Ltd", 490_000, 4.9),
        opens("Swaps Ltd", 200_000, 2.0, measures=[Measure(measure=MeasureKind.HOLDING, present_pct=5.5)]),
    ]
    lake = add(tmp_path, filings)
    (lake / "aliases.csv").write_text("name,group\nIbis Ltd,Waders\nJabiru Limited,Waders\n")
    held = api.holders(WATTLE, lake, as_of="2021-01-09").set_index("holder")
    assert list(held.index[held.counted]) == ["Aldo Finch", "Heron Ltd", "Ibis Ltd", "Swaps Ltd"]
    assert dict(held.same_shares_as.dropna()) == {"Finch Family Pty Ltd": "Aldo Finch", "Jabiru Ltd": "Ibis Ltd"}
    assert (list(held.index[held.stale]), list(held.index[~held.substantial])) == (["Old Ltd"], ["Bidder Ltd"])
    assert (held.age_days["Heron Ltd"], held.holding_pct["Swaps Ltd"]) == (365, 5.5)
    assert "Old Ltd" not in set(api.holders(WATTLE, lake, since="2015-01-01").holder)


def test_a_custodians_client_is_the_holder_but_a_family_trust_is_not(tmp_path):
    kept = filing(
        "603", "2020-01-10", present=(700, 7.0), holder_name="Ibis Nominees Ltd", holder_acts_for="Heron Fund"
    )
    family = filing("603", "2020-01-11", present=(600, 6.0), holder_acts_for="Finch Family Trust")
    assert rows(add(tmp_path, [kept, family]), "holder custodian") == [
        ("Heron Fund", "Ibis Nominees Ltd"),
        (KESTREL, None),
    ]


def test_a_release_day_with_no_time_is_known_only_at_its_end(tmp_path):
    dated = filing("603", "2020-01-10", present=(600, 6.0))
    dated.lodgement = Lodgement(released_at=end_of_day(dt.date(2020, 1, 14)), release_estimated=True)
    lake = add(tmp_path, [dated])
    assert [standing(lake, as_of=day, known=True) for day in ("2020-01-13", "2020-01-14")] == [[], [6.0]]
    assert rows(lake, "known_estimated") == [(True,)]


def test_the_release_stands_in_for_a_missing_or_impossible_date(tmp_path):
    slipped = filing("604", "2029-03-02", (600, 6.0), (800, 8.0), released="2020-03-04T00:00")
    assert rows(add(tmp_path, [OPEN, slipped, DILUTE]), "valid_from pct doubt")[1] == ("2020-03-04", 8.0, "no_date")


def test_a_held_name_is_settled_by_its_acn_and_marked(tmp_path):
    named = filing("603", "2020-01-10", present=(600, 6.0), holder_acn=ACNS[0])
    held = filing("604", "2020-03-02", (600, 6.0), (800, 8.0), holder_name=None, holder_acn=ACNS[0])
    lake = add(tmp_path, [held, named])
    assert rows(lake, "holder pct name_from_acn") == [(KESTREL, 6.0, False), (KESTREL, 8.0, True)]


def muddle(rng):
    """Few parties, days and figures, so that notices collide in every way."""

    def figures():
        return rng.choice([(None, None), (600, 6.0), (600, 5.0), (800, 8.0), (0, 0.0)])

    def day():
        return rng.choice([None, "2019-12-30", "2020-01-10", "2020-01-11", "2021-05-05"])

    return filing(
        rng.choice(["603", "604", "604", "605"]),
        day(),
        figures(),
        figures(),
        company_name=rng.choice([WATTLE, WATTLE.upper(), "Wattle Gold Ltd", None]),
        company_acn=rng.choice([None, *ACNS[:2]]),
        holder_name=rng.choice([KESTREL, "Kestrel Capital Pty. Limited", PLOVER, "Osprey Inc", None]),
        holder_acn=rng.choice([None, *ACNS[2:5]]),
        previous_notice_date=day(),
        signature_date=day(),
        released=rng.choice([None, "2021-06-01T00:00", "2021-06-02T00:00"]),
        headline=rng.choice([None, None, "Amended"]),
        ticker=rng.choice([None, "WTL", "PLV"]),
        held=rng.choice([{}, {}, {"present_pct": [5.0, 8.0]}, {"previous_votes": 600}, {"holder_name": PLOVER}]),
        scanned=rng.choice([{}, {"present_votes": [], "holder_name": []}]),
        transactions=[trade(day(), rng.choice([100, -100])) for _ in range(rng.randrange(3))],
    )


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_arrival_gives_the_same_register(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(landing, "PART_WEIGHT", 2000)
    monkeypatch.setattr(event_cache, "PARTS_IN_A_FILE", 2)
    rng = random.Random(seed)
    filings = [muddle(rng) for _ in range(40 * (seed + 1))]
    at_once = add(tmp_path / "at once", filings)
    rng.shuffle(filings)
    for night in range(3):
        by_night = add(tmp_path / "by night", filings[night::3])
    for name in (*REGISTER_TABLES, "notices", "holdings", "fields"):
        one, other = (sorted(map(repr, pq.read_table(lake / name).to_pylist())) for lake in (at_once, by_night))
        assert one == other

    overlaps = """SELECT count(*) FROM positions a JOIN positions b USING (company_key, holder_key)
        WHERE (a.notice_id, a.inferred) < (b.notice_id, b.inferred)
        AND greatest(a.{0}, b.{0}) < coalesce(least(a.{1}, b.{1}), 'infinity')"""
    for period in (("valid_from", "valid_to"), ("known_at", "known_until")):
        assert api.sql(overlaps.format(*period), at_once).iloc[0, 0] == 0


def test_the_cache_can_be_lost_or_damaged(tmp_path):
    lake = add(tmp_path, [OPEN])
    shutil.rmtree(lake / "_register")
    add(lake, [BUY])
    for file in (lake / "_register").glob("*.arrow"):
        file.write_bytes(b"torn")
    assert rows(add(lake, [DILUTE]), "votes") == [(600,), (800,), (810,)]


def test_a_night_with_nothing_new_writes_nothing(tmp_path):
    lake = add(tmp_path, [OPEN])
    written = {file: file.stat().st_mtime_ns for file in lake.rglob("*.parquet")}
    add(lake, [])
    assert {file: file.stat().st_mtime_ns for file in lake.rglob("*.parquet")} == written


@pytest.mark.parametrize("filings", [[], [OPEN, CEASE]], ids=["empty", "two years"])
def test_pandas_and_polars_read_the_tables(tmp_path, filings):
    lake = add(tmp_path, filings)
    for name, table in REGISTER_TABLES.items():
        assert list(pd.read_parquet(lake / name).columns) == [*table.schema.names, "year"]
        assert len(pl.read_parquet(lake / name)) == len(filings) * (name != "trades")
