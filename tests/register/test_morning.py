"""`changes`, `trades` and `report`."""

import datetime as dt
import io
import json

import openpyxl
import pandas as pd
import pytest

from formnlu_core.domain.records import Measure, MeasureKind
from formnlu_core.domain.rows import AmountBasis, Interest, InterestKind, TradeKind
from formnlu_core.errors import UsageError
from formnlu_core.lake import landing
from formnlu_core.register import api
from formnlu_core.register.morning import morning_list
from tests.register.filings import ACNS, KESTREL, PLOVER, WATTLE, add, filing, trade
from tests.review.conftest import browser  # noqa: F401

BANKSIA, BANK, AWKWARD = "Banksia Freight, Inc.", "Osprey Bank plc", "=1+1 <script>alert(1)</script>"
AUD = {"currency": "AUD"}
EARLIER = [
    filing("603", "2024-01-10", present=(900, 9.0), company_acn=ACNS[0], company_ticker="WTL"),
    filing("603", "2024-01-10", present=(1100, 11.0), holder_name=PLOVER),
]
LAST_NIGHT = [
    filing(
        "604",
        "2024-03-28",  # the day before Good Friday
        (900, 9.0),
        (1600, 16.0),
        released="2024-04-03T00:00",
        transactions=[
            trade("2024-02-01", 500, price=1.0, **AUD),
            trade("2024-02-01", 500, price=1.0, repeat_of=0, **AUD),
            trade("2024-03-01", 100, amount=400.0, amount_basis=AmountBasis.TOTAL, **AUD),
            trade("2024-03-02", 150),
            trade("2024-03-03", 50, price=9.0, currency="USD"),
            trade("2024-03-04", -100, total=300.0, **AUD),
        ],
    ),
    filing(
        "604",
        "2024-03-20",
        (500, 5.0),
        (700, 7.0),
        holder_name=BANK,
        released="2024-04-03T00:00",
        transactions=[trade("2024-03-01", 10), trade("2024-03-02", 170, TradeKind.BORROW)],
        interests=[Interest(kind=InterestKind.LENDING, votes=490), Interest(kind=InterestKind.OWN, votes=210)],
    ),
    filing("605", "2024-04-02", holder_name=PLOVER, transactions=[trade("2024-04-02", -900)]),
    filing(
        "603",
        "2024-04-02",
        present=(200, 2.0),
        company_name=BANKSIA,
        holder_name=AWKWARD,
        measures=[Measure(measure=MeasureKind.HOLDING, present_pct=5.5)],
    ),
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return add(add(tmp_path_factory.mktemp("morning"), EARLIER, "earlier"), LAST_NIGHT, "last night")


def listed(frame, columns):
    chosen = frame[columns.split()].astype(object)
    return list(chosen.where(chosen.notna(), None).itertuples(index=False, name=None))


def test_the_last_run_s_moves_come_largest_first(lake):
    assert listed(api.changes(lake), "holder previous_pct present_pct crossed late") == [
        (KESTREL, 9.0, 16.0, "10%, 15% up", False),
        (PLOVER, 11.0, None, "10%, 5% down", None),
        (BANK, 5.0, 7.0, None, True),
        (AWKWARD, None, 2.0, "5% up", None),
    ]
    assert [len(api.changes(lake, since=day)) for day in ("1 Jan 2024", "2024-04-03", "2024-04-04")] == [6, 4, 2]
    headings, rows, count = morning_list(lake, "earlier", most=1)
    assert (count, len(rows), rows[0][headings.index("holder")]) == (2, 1, PLOVER)


def test_a_move_is_split_into_buying_lending_and_the_rest(lake):
    bank = api.changes(lake, only="lending")
    assert listed(bank, "holder net_bought net_lending unexplained lending_share") == [(BANK, 10, 170, 20, 70)]
    assert list(api.holders("WTL", lake, only="buying").holder) == [KESTREL]
    assert list(api.history("WTL", lake, only="selling").holder) == [PLOVER]


@pytest.mark.parametrize(
    "text",
    [
        "WTL",
        "\ufeff# mine\r\n\r\nasx:wtl\r\n",
        "ZZZ, WTL.AX; QQQ",
        "ZZZ WTL",
        "- wattle resources\n",
        "My list\n\nCode;Company;Last\nWTL;WATTLE RES FPO;1,20\n;;\n",
        'Name,Symbol\n"Wattle Resources Ltd",XXX\n',
        "ACN\n19\n",
    ],
)
@pytest.mark.filterwarnings("ignore:On the watch list")
def test_a_watch_list_as_people_save_it(lake, tmp_path, text):
    (tmp_path / "watch").write_text(text)
    assert list(api.changes(lake, watch=tmp_path / "watch").company) == [WATTLE] * 3


def test_a_watch_list_names_what_it_cannot_find(lake):
    with pytest.warns(UserWarning, match="not in the register: ZZZ$"):
        assert list(api.changes(lake, watch=[BANKSIA, "ZZZ", "Plover"]).holder) == [PLOVER, AWKWARD]
    with pytest.raises(UsageError, match="Nothing on the watch list"):
        api.changes(lake, watch=["ZZZ"])


def test_prices_are_weighted_by_volume_and_never_mix_currencies(lake):
    assert listed(api.prices("WTL", lake, holder="Kestrel"), "side currency volume vwap priced_share") == [
        ("buy", "AUD", 750, 1.5, 80),
        ("buy", "USD", 50, 9.0, 100),
        ("sell", "AUD", 100, 3.0, 100),
    ]
    assert list(api.prices("WTL", lake, holder="Kestrel", by="month").vwap) == [1.0, 4.0, 9.0, 3.0]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0)])
def test_each_trade_counts_once_however_often_it_is_filed(tmp_path, monkeypatch, order):
    monkeypatch.setattr(landing, "PART_WEIGHT", 1)
    twice, later = [trade("2024-01-05", 100)] * 2, trade("2024-02-20", 300)
    filings = [
        filing("603", "2024-01-10", present=(600, 6.0), transactions=twice),
        filing("605", "2024-01-20", transactions=[trade("2024-01-20", -250)]),
        filing("603", "2024-02-20", present=(651, 6.5), transactions=[*twice, trade("2024-02-20", 301)]),
        filing("603", "2024-02-20", present=(650, 6.5), transactions=[*twice, later], headline="Amended"),
    ]
    for place in order:
        lake = add(tmp_path, [filings[place]])
    assert list(api.trades(WATTLE, lake).quantity) == [100, 100, -250, 300]
    (lake / "aliases.csv").write_text(f"name,entity\n{KESTREL},Falcon\n")
    assert list(api.trades(WATTLE, lake).holder) == ["Falcon"] * 4
    assert list(pd.read_parquet(add(lake, []) / "trades").holder) == ["Falcon"] * 4


def test_every_answer_has_its_source_and_goes_to_excel(lake, formnlu):
    calls = api.holders, api.history, api.trades, api.prices
    for frame in (api.changes(lake), api.sql("FROM positions", lake), *(call("WTL", lake) for call in calls)):
        assert frame.source_uri.str.endswith(".pdf").all()
        assert (frame.page > 0).all()
        frame.to_excel(io.BytesIO(), engine="openpyxl")
    sold = json.loads(formnlu("trades", "WTL", "--holder", "Plover", "--lake", lake, "--format", "json").stdout)
    assert [(row["side"], row["page"]) for row in sold] == [("sell", 3)]
    assert "acquired (lending)" in formnlu("changes", "--lake", lake).stdout


def test_the_workbook_has_real_dates_and_numbers_and_no_formula(lake, tmp_path):
    api.report(None, lake, out=tmp_path / "report.xlsx")
    _, _, _, headings, *rows = openpyxl.load_workbook(tmp_path / "report.xlsx").active.rows
    last = {heading.value: cell for heading, cell in zip(headings, rows[-1], strict=True)}
    assert (last["holder"].value, last["holder"].data_type) == (AWKWARD, "s")
    assert (last["date"].value, last["holding %"].value) == (dt.datetime(2024, 4, 2), 5.5)
    assert last["source"].hyperlink.target.endswith(".pdf")


def test_the_page_needs_no_network_and_links_each_figure(lake, tmp_path, browser):  # noqa: F811
    api.report("WTL", lake, out=tmp_path / "company.html")
    api.report(None, lake, out=tmp_path / "changes.html")
    with browser.new_page() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((tmp_path / "company.html").as_uri())
        assert page.locator("h2").all_inner_texts()[-3:] == [
            "Moves, latest first",
            "Prices, weighted by volume",
            "Trades, latest first",
        ]
        assert page.locator("img.chart").evaluate("image => image.naturalWidth") > 0
        assert page.get_by_role("link", name="-900").last.get_attribute("href").endswith(".pdf#page=3")
        assert page.locator("td.number:not(:has(a))").count() == 0
        page.goto((tmp_path / "changes.html").as_uri())
        assert (page.get_by_text(AWKWARD).count(), page.locator("script").count()) == (1, 0)
    assert all(url.startswith(("data:", tmp_path.as_uri())) for url in fetched)
