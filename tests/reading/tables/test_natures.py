import pytest

from formnlu_core.reading.tables.cells import read_money
from formnlu_core.reading.tables.natures import read_nature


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
        ("Stock loan", "borrow", None),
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
        ("Ceased to be an associate", "other", -1),
        ("Adjustment", "other", None),
    ],
)
def test_natures(nature, kind, sign):
    assert read_nature(nature) == (kind, sign)


@pytest.mark.parametrize(
    ("text", "money"),
    [
        ("$0.49 per share", (0.49, None, True)),
        ("5,202 @ $0.50", (0.5, None, True)),
        ("4.5 cents each", (0.045, None, True)),
        ("NZ$1.2 million in total", (1_200_000, "NZD", False)),
        ("0.3756 AUD", (0.3756, "AUD", None)),
        ("Nil", (0, None, False)),
        ("5 shares for every 4", None),
        ("$20,97211", None),
        ("Market prices", None),
    ],
)
def test_money(text, money):
    assert read_money(text) == money
