import pytest
from msgspec.structs import astuple

from formnlu_core.reading.tables.text.money import read_sums
from formnlu_core.reading.tables.text.natures import read_interest_kind, read_nature


@pytest.mark.parametrize(
    ("nature", "kind", "sign"),
    [
        ("On-market purchase", "buy", 1),
        ("Acquisition under a share sale agreement", "buy", 1),
        ("Participation in entitlement offer", "buy", 1),
        ("SL", "sell", -1),
        ("OnMarketSale", "sell", -1),
        ("Purchases and sales", "other", None),
        ("Borrow", "borrow", 1),
        ("Borrow Decrease", "return", -1),
        ("Stock returned", "return", -1),
        ("Stock loan", "lend", None),
        ("Increase in shares held subject to an obligation to return under a lending agreement", "borrow", 1),
        ("Decrease in shares held as agent lender under a lending agreement", "return", -1),
        ("Decrease in collateral received", "collateral", -1),
        ("Collateral received", "collateral", 1),
        ("Collateral transfer", "collateral", None),
        ("In specie transfer", "transfer", None),
        ("Transfer in", "transfer", 1),
        ("Transfer out of securities", "transfer", -1),
        ("Dilution following a placement", "dilution", None),
        ("Decrease due to dilution", "dilution", None),
        ("Exercise of options", "other", 1),
        ("Issue of shares on the exercise of 830,000 unlisted options exercisable at $0.014 each", "buy", 1),
        ("Ceased to be an associate", "other", -1),
        ("Adjustment", "other", None),
        ("Underwritten block sale", "sell", -1),
        ("Shares sold into the company's buy-back", "sell", -1),
        ("Acqn", "buy", 1),
        ("Share issue", "buy", 1),
        ("Bookbuild", "buy", 1),
        ("Distribution reinvested", "buy", 1),
        ("Gifted to charity", "transfer", -1),
        ("Long Term Growth Fund", "other", None),
        ("Placoment", "buy", 1),
        ("PURCHASEOF SHARES", "buy", 1),
        ("Shere dieposal", "sell", -1),
        ("Shares lent out", "lend", None),
        ("On Market", "other", None),
        ("Increase in issued capital", "dilution", None),
    ],
)
def test_natures(nature, kind, sign):
    assert (read_nature(nature).kind, read_nature(nature).sign) == (kind, sign)


@pytest.mark.parametrize(
    ("nature", "kind"),
    [
        ("Registered holder and beneficial owner", "own"),
        ("In its capacity as investment manager for its clients", "managed"),
        ("Shares borrowed under a securities lending agreement", "lending"),
        ("Stock held as collateral", "collateral"),
        ("Held as bare custodian", "custodian"),
        ("Sole director of Alder Pty Ltd", "associate"),
        ("Pursuant to section 608 of the Corporations Act", None),
    ],
)
def test_kinds_of_interest(nature, kind):
    assert read_interest_kind(nature) == kind


@pytest.mark.parametrize(
    ("text", "sums"),
    [
        ("$0.49 per share", [(0.49, "$", "price")]),
        ("5,202 @ $0.50", [(0.5, "$", "price")]),
        ("4.5 cents each", [(0.045, "$", "price")]),
        ("NZ$1.2 million in total", [(1_200_000, "NZD", "total")]),
        ("0.3756 AUD", [(0.3756, "AUD", None)]),
        ("286,800.00 A$", [(286_800, "AUD", None)]),
        ("$12,531-95", [(12531.95, "$", None)]),
        ("$1,100 ($1.10 per share)", [(1100, "$", None), (1.1, "$", "price")]),
        ("Nil", [(0, None, "total")]),
        ("5 shares for every 4", []),
        ("1 new share for every 2 held, and $0.01 cash", []),
        ("0.1 Alder shares", []),
        ("4,050,372 Ordinary Units", []),
        ("$3.41 to $3.60", []),
        ("between $0.10 and $0.12 per share", []),
        ("50% interest in a mine", []),
        ("$20,97211", []),
        ("Refer Annexure 2", []),
        ("Market prices", []),
    ],
)
def test_sums(text, sums):
    assert list(map(astuple, read_sums(text))) == sums
