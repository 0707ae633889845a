import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum.au import abn, acn

from formnlu_core.normalise.ids import acn_of, is_valid, listed_ids, parse_foreign_id, parse_id

seeded = settings(derandomize=True, deadline=None, max_examples=60)
acns = st.integers(1, 10**8 - 1).map(lambda n: f"{n:08}" + acn.calc_check_digit(f"{n:08}"))
SETTINGS = ["{}", "ACN {}", "A.C.N.{}", "ABN: {}", "ACN{}", "({})", "{} Source: the register", "{} (1)", "_{}_"]


@seeded
@given(acns, st.sampled_from(["", " ", "-", "   ", ".", " - "]))
def test_digits_are_read_as_written(number, gap):
    prefix = abn.calc_check_digits(number)
    groups = [number[:3], number[3:6], number[6:]]
    for setting in SETTINGS:
        assert parse_id(setting.format(gap.join(groups))) == number
        assert parse_id(setting.format(gap.join([prefix, *groups]))) == prefix + number
    assert acn_of(number) == acn_of(prefix + number) == number


@seeded
@given(acns, st.integers(1, 9))
def test_a_wrong_check_digit_gives_no_acn(number, slip):
    wrong = number[:8] + str((int(number[8]) + slip) % 10)
    assert parse_id(wrong) == wrong
    assert not is_valid(wrong)
    assert acn_of(wrong) is None
    # A trust's ABN is valid and holds no ACN.
    assert is_valid(abn.calc_check_digits(wrong) + wrong)
    assert acn_of(abn.calc_check_digits(wrong) + wrong) is None


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("00 000 019", "00000019"),
        ("ACN 000 000 019 / ARSN 000 000 028", "000000019"),
        ("000 000 019\n000 000 028", "000000019"),
        ("89 000 000 019 001", "89000000019"),
        *((text, None) for text in ("", "N/A", "See above", "See Annexure 1", "12.03.2008", "1234", "O00 000 019")),
        *((text, None) for text in ("N/A (UK company no. 01234567)", "UK 01234567", "LEI 549300ABCDEF12345678")),
        ("N/A (Cayman 123456789)", None),
        *((f"Wattle {place} 000 000 019", "000000019") for place in ("NZ", "(NZ)", "(UK ARBN")),
    ],
)
def test_odd_boxes(text, digits):
    assert parse_id(text) == digits


def test_zeros_are_no_id():
    assert acn_of("000000000") is None


@seeded
@given(st.lists(acns | st.none(), min_size=1, max_size=4), st.sampled_from([", ", " and ", " / ", "\n"]))
def test_a_list_of_ids_keeps_its_order_and_its_gaps(numbers, joint):
    assert listed_ids(joint.join(f"{n[:3]} {n[3:6]} {n[6:]}" if n else "N/A" for n in numbers)) == numbers


@pytest.mark.parametrize(
    ("text", "number"),
    [("Company No. SC123456", "SC123456"), ("9429000000001", "9429000000001"), ("UEN: 201012345K", "201012345K")],
)
def test_a_foreign_number_is_no_id(text, number):
    assert (parse_foreign_id(text), parse_id(text)) == (number, None)
