import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formnlu_core.domain.wording import squash
from formnlu_core.models.name_tokens import Part
from formnlu_core.reading.names import first_named, id_in_name, parse_box
from formnlu_core.samples.name_boxes import invent_box

WHOLE = [
    "Wattle Resources Limited",
    "WATTLE RESOURCES N.L.",
    "Tasman and New Holland Banking Group Limited",
    "Australia and New Guinea Trading Group Limited",
    "Ballina and Orange Bank Limited",
    "Hong Kong and Macau Banking Corporation Limited",
    "Kestrel (Australia) Pty Ltd",
    "Kestrel Holdings (No. 2) Pty. Limited",
    "Kestrel (Hong Kong) Securities Limited",
    "Kestrel (WA) Pty Ltd",
    "Heron & Co., Inc.",
    "JQHeron Finch & Co.",
    "Heron Finch & Co. International plc",
    "Heron, Finch, Van Plover & Co. LLC",
    "Heron Finch Plover & Swift LLC",
    "Wellington H. Teal Pardalote and Company Limited",
    "Harbour Street Bank and Trust Company",
    "Plover Cleaning and Catering Pty Ltd",
    "Osprey Research and Management Company",
    "Osprey Management & Research Company LLC",
    "Sakura Trust and Banking Corporation",
    "The Osprey Group Companies, Inc.",
    "Osprey Fund Advisors, L.P.",
    "Osprey Capital Limited Partnership",
    "Osprey Asset Management Co., Ltd.",
    "Osprey Pte. Ltd.",
    "Osprey GmbH & Co. KG",
    "Osprey Bank AG",
    "Osprey S.A.",
    "Bank SA Nominees Pty Ltd",
    "Finch & Associates Pty Ltd",
    "Finch & Sons Pty Ltd",
    "Q&R Investment Funds",
    "Byte#4 Limited",
    "B2C Australia Limited",
    "360 Degree Capital Group",
    "7 Wattles Limited",
    "101 Wattle Street Pty Ltd",
    "ACN 000 000 019 Pty Ltd",
    "Limited Edition Brands Inc",
    "Federal Bank of Australia",
    "The Bank of New Holland Finch Corporation",
    "Australian Leisure and Gaming Group",
    "Wattle Office Trust",
    "Wattle Industrial REIT",
    "Coco-Bean Bottlers Limited",
    "Mr Aldo O'Finch",
    "Aldo Q Finch",
    "Aldo Ping LEE",
    "Aldo and Bree Finch",
    "Mr A & Mrs B Finch",
    "Soci\u00e9t\u00e9 Mini\u00e8re du Nord SA",
]
TAILS = [
    " ACN 000 000 019",
    " (ACN 000 000 019)",
    ", A.B.N. 89 000 000 019",
    "\nARSN: 000 000 019",
    " 000 000 019",
    " (WTL)",
    " [WTL]",
    ' ("Wattle")',
    " (\u201cWattle\u201d), Plover Limited (\u201cPlover\u201d) and various bodies corporate",
    " ('WTL'); and\nits controlled bodies corporate listed in Annexure A\n(the 'Wattle Group')",
    " (ASX: WTL)",
    " ASX Code: WTL",
    " and its subsidiaries",
    " and subsidiaries",
    " & its associates (see Annexure 1)",
    " and\nits related bodies corporate",
    " (and its subsidiaries\nlisted in Annexure A)",
    " and each Group\nEntity listed in Annexure A",
    " and the entities listed in Annexure A",
    " and associated entities",
    " on behalf of itself and its subsidiaries",
    " for and on behalf of its clients",
    " as trustee for the Finch Family Trust",
    " ATF Finch Super Fund",
    " <Finch Family A/C>",
    " in its capacity as responsible entity of the Plover Fund",
    " (IN CAPACITY OF\nFUND MANAGER)",
    " (formerly Plover Limited)",
    ", formerly known as Plover Limited",
    " of Level 5, 12 Example Street, Sydney",
    "\n12 Example Rd, Perth WA 6000",
    ", PO Box 12, Perth",
    " c/- Plover Lawyers",
    "; Plover Pty Ltd",
    ", Plover Nominees Pty Ltd and Bree Swift",
    "\nPlover Nominees Pty Ltd\nBree Swift",
    "*",
]


def test_a_name_is_kept_whole_and_cut_from_whatever_follows():
    boxes = [(name, parse_box(name + tail)) for name in WHOLE for tail in ["", *TAILS]]
    sure = [(name, box) for name, box in boxes if box.probability >= 0.9]
    assert len([box.text for name, box in sure if box.first.name != name]) <= len(boxes) / 1000
    assert len(sure) >= 0.97 * len(boxes)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Aldo Finch and Bree Finch", "Aldo Finch"),
        ("Peter Finch & Susan Finch", "Peter Finch"),
        ("Aldo Finch, Bree Finch", "Aldo Finch"),
        ("Aldo Finch\nBree Finch", "Aldo Finch"),
        ("Peter Finch and Plover Pty Ltd", "Peter Finch"),
        ("Aldo Finch and associates", "Aldo Finch"),
        ("Aldo Finch and Australian Plover Investments Ltd", "Aldo Finch"),
        ("ALDO FINCH 12 EXAMPLE ST PERTH", "ALDO FINCH"),
        ("Wattle Limited and Plover Limited", "Wattle Limited"),
        ("Wattle Limited Plover Limited", "Wattle Limited"),
        ("Wattle Banking Corporation and Plover Limited", "Wattle Banking Corporation"),
        ("Wattle Office Trust and Plover Office Trust", "Wattle Office Trust"),
        ("Wattle Office Trust / Plover Limited", "Wattle Office Trust"),
        ("Federal Bank of Australia and Plover Limited", "Federal Bank of Australia"),
        ("WTL Corp. and PLV", "WTL Corp."),
        ("Osprey AG, Sydney Branch", "Osprey AG"),
        ("Osprey Group (Osprey Inc. and subsidiaries)", "Osprey Group"),
        ("Q&R Investment Funds (1)\nQ&R Investment Management Limited\nQ&R Limited", "Q&R Investment Funds (1)"),
        ("Wattle Mining Limited CDI", "Wattle Mining Limited"),
        ("Wattle Limitedand its subsidiaries", "Wattle Limited"),
        ("Federal Bank of AustraliaACN000000019(FBA)", "Federal Bank of Australia"),
        ("`WATTLE LIMITED.", "WATTLE LIMITED"),
        ("__Wattle Ltd____", "Wattle Ltd"),
        ("1. Wattle Ltd\n2. Plover Ltd", "Wattle Ltd"),
        ("(a) Aldo Finch\n(b) Bree Finch", "Aldo Finch"),
        ("Name: Wattle Ltd", "Wattle Ltd"),
        ("This notice is given by Wattle Ltd on behalf of itself", "Wattle Ltd"),
        ("Wattle Investment Management\nGroup Limited", "Wattle Investment Management Group Limited"),
        ("Wattle Asset Management\nAustralia Pty Ltd", "Wattle Asset Management Australia Pty Ltd"),
        ("Wattle Holdings Pty\nLtd and Plover Ltd", "Wattle Holdings Pty Ltd"),
        ("Wattle Holdings\n(Australia) Limited", "Wattle Holdings (Australia) Limited"),
        ("Wattle Holdings (Australia)\nLimited", "Wattle Holdings (Australia) Limited"),
        ("The Bank of New Holland\nFinch Corporation", "The Bank of New Holland Finch Corporation"),
        ("Federal Bank of\nAustralia", "Federal Bank of Australia"),
        ("Federal Bank\nof Australia", "Federal Bank of Australia"),
        ("Tasman and New\nHolland Banking Group Limited", "Tasman and New Holland Banking Group Limited"),
        ("Heron Finch\nAsset Management Ltd", "Heron Finch Asset Management Ltd"),
        ("Coco-\nBean Limited", "Coco-Bean Limited"),
    ],
)
def test_lists_wraps_and_clutter(text, name):
    assert first_named(text) == name


@pytest.mark.parametrize(
    "text",
    ["", "N/A", "-", "See Annexure A", "The entities listed in Annexure A", "As above", "ACN 000 000 019", "12345"],
)
def test_a_box_that_names_nobody(text):
    assert first_named(text) is None


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("Federal Bank of Australia ACN 000 000 019 (FBA) and its related bodies corporate", "000000019"),
        ("Wattle Limited (ABN 89 000 000 019), Plover Limited (ACN 000 000 028)", "89000000019"),
        ('Wattle Limited ("Wattle") A.C.N. 000-000-019', "000000019"),
        ("Wattle Limited and its subsidiaries (ACN: 000 000 019)", "000000019"),
        ("Wattle Limited (000 000 019)", "000000019"),
        ("Wattle Limited (ACN 000\n000 019)", "000000019"),
        ("ACN 000 000 019 Pty Ltd", "000000019"),
        ("Wattle Limited and Plover Limited ACN 000 000 019", None),
        ("Aldo Finch, Plover Pty Ltd (ACN 000 000 019)", None),
        ("Wattle Pty Ltd as trustee for the Finch Trust ABN 89 000 000 019", None),
        ("Wattle Limited, 12 Example Street", None),
        ("Wattle Limited", None),
    ],
)
def test_only_the_first_entitys_id_is_taken(text, digits):
    assert id_in_name(text) == digits


@pytest.mark.parametrize(
    ("text", "name", "ticker"),
    [
        (
            "The Secretary\nWattle Limited\nLevel 3\n12 Example Street\nPERTH WA 6000\nFax: (08) 9000 0000",
            "Wattle Limited",
            None,
        ),
        ("WT2 - WATTLE MINING LIMITED", "WATTLE MINING LIMITED", "WT2"),
        ("Wattle Mining NL (ASX: WTL) (the Company)", "Wattle Mining NL", "WTL"),
        (
            "Summit Heron & Finch Alternative Investment Trust (SHF)",
            "Summit Heron & Finch Alternative Investment Trust",
            "SHF",
        ),
        ("Wattle Pty Ltd/Wattle Stapled Trust", "Wattle Pty Ltd", None),
        ("WTL/PLV Northern Retail Property Group", "WTL/PLV Northern Retail Property Group", None),
        ("Wattle Office Trust   WOT", "Wattle Office Trust", "WOT"),
        ("WATTLE MINING LIMITED WTL", "WATTLE MINING LIMITED", "WTL"),
        ("To CHORAL LIMITED", "CHORAL LIMITED", None),
        ('Wattle Limited ("Wattle")', "Wattle Limited", None),
    ],
)
def test_a_companys_box(text, name, ticker):
    first = parse_box(text, company=True).first
    assert (first.name, first.ticker) == (name, ticker)


def test_each_holder_keeps_its_own_parts():
    box = parse_box(
        "Wattle Pty Ltd ACN 000 000 019 as trustee for the Finch Family Trust, Plover Group plc (Company No. 04418273)"
        "\nand Mr Aldo Finch; Heron Nominees Pty Limited (ACN 000 000 028) and its subsidiaries"
    )
    assert [(party.name, party.id, party.foreign_id, party.acts_for) for party in box.parties] == [
        ("Wattle Pty Ltd", "000000019", None, "Finch Family Trust"),
        ("Plover Group plc", None, "04418273", None),
        ("Mr Aldo Finch", None, None, None),
        ("Heron Nominees Pty Limited", "000000028", None, None),
    ]


def test_invented_boxes_are_seldom_cut_wrongly_with_confidence():
    rng, wrong, doubted = random.Random(77), 0, 0
    for number in range(1000):
        invented = invent_box(rng, company=number % 2)
        box, names = parse_box(invented.text, number % 2), invented.texts(Part.NAME)
        doubted += box.probability < 0.9
        wrong += box.probability >= 0.9 and squash(box.first.name if box.first else "") != squash("".join(names[:1]))
    assert wrong <= 4
    assert doubted <= 25


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*WHOLE, *TAILS, "(", ")", "\n", " and ", ",", "."]) | st.text(max_size=4), max_size=5))
def test_any_text_gives_none_or_a_tidy_name(parts):
    name = first_named("".join(parts))
    assert name is None or name == " ".join(name.split()) != ""


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Q&R Investment Funds (3)\nQ&R Limited\nOsprey plc", "Q&R Investment Funds (3)"),
        ("Osprey Growth Fund (2), Osprey Limited", "Osprey Growth Fund (2)"),
        ("Osprey Limited (1)", "Osprey Limited"),
        ("(1) Osprey Growth Fund (2) Heron Pty Ltd", "Osprey Growth Fund"),
    ],
)
def test_a_funds_number_is_part_of_its_name_and_a_footnotes_or_a_lists_is_not(text, name):
    assert first_named(text) == name


def test_a_name_with_or_without_its_associates_is_one_holder():
    box = parse_box("Nicholas Pardalote & Associates (Substantial Holders)")
    assert box.first.name.startswith("Nicholas Pardalote") and box.probability > 0.9 and not box.rivals


def test_a_name_that_runs_straight_into_the_next_is_not_surely_cut():
    whole = "Plover Global Master Fund (Cayman Islands) No. 2 Segregated Portfolio Company Limited"
    box = parse_box(whole)
    assert box.first.name == whole or (box.probability <= 0.5 and whole in box.rivals)
