"""The many ways in which filers write one value."""

import datetime as dt
import random

from formnlu_core.samples.facts import invent_address, invent_company, invent_holder, invent_id, invent_initials

NUMERIC_DATES = (
    *("{d:02}/{m:02}/{Y}",) * 6,
    *("{d}/{m}/{Y}", "{d}/{m}/{y:02}", "{d:02}/{m:02}/{y:02}", "{d}/{m:02}/{Y}", "{d:02} / {m:02} / {Y}") * 2,
    *("{d} / {m} / {y:02}", "{d:02}.{m:02}.{Y}", "{d}.{m}.{y:02}", "{d:02}-{m:02}-{Y}", "{d:02}/ {m:02}/ {Y}"),
)
DATES = (
    *NUMERIC_DATES,
    *("{d} {month} {Y}",) * 5,
    *("{d:02} {month} {Y}", "{d}-{mon}-{y:02}", "{d:02}-{mon}-{Y}", "{d:02}/{mon}/{Y}", "{d} {mon} {Y}"),
    *("{d}{th} {month} {Y}", "{month} {d}, {Y}", "{weekday}, {d:02} {month} {Y}", "{Y}-{m:02}-{d:02}"),
    *("{d:02}/{month}/{Y}", "_{d:02}_/_{m:02}_/_{Y}_"),
)
BLANKS = ("N/A", "N/A", "n/a", "NA", "Not applicable", "Not Applicable", "-", "N.A.")
REFERENCES = ("See Annexure A", "Refer to Annexure A", "See attached", "See Annexure 1", "As per Annexure B")
_GROUP_TAILS = (
    " and its subsidiaries",
    " and its related bodies corporate",
    " and its associates listed in Annexure A",
    " and its controlled entities",
    " and each of the entities listed in Annexure A",
    " on behalf of itself and its subsidiaries named in the list annexed to this notice and marked A",
    " and its subsidiaries (together, the Group), in their capacity as investment managers for various client "
    "accounts, funds and trusts as set out in Annexure A to this notice",
)


def spell_date(date: dt.date, pattern: str) -> str:
    suffix = "th" if 10 < date.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(date.day % 10, "th")
    names = {"month": f"{date:%B}", "mon": f"{date:%b}", "weekday": f"{date:%A}", "th": suffix}
    return pattern.format(d=date.day, m=date.month, Y=date.year, y=date.year % 100, **names)


def spell_id(rng: random.Random, digits: str, labelled: bool = False) -> str:
    groups = [digits[:-9], digits[-9:-6], digits[-6:-3], digits[-3:]]
    text = rng.choice((" ",) * 12 + ("", "", "-")).join(filter(None, groups))
    label = "ABN" if len(digits) == 11 else rng.choice(("ACN", "ACN", "ACN", "ARSN", "A.C.N.", "ARBN"))
    return f"{label}{rng.choice(('', '', '', ':'))} {text}" if labelled else text


def spell_votes(votes: int, separator: str = ",") -> str:
    return f"{votes:,}".replace(",", separator)


def spell_percentage(pct: float, sign: str = "%") -> str:
    return f"{pct:.2f}{sign}" if round(pct, 2) == pct else f"{pct}{sign}"


def embellish_company(rng: random.Random, name: str) -> str:
    ticker = invent_initials(rng)
    tails = (f" ({ticker})", f' ("{ticker}")', f" (ASX: {ticker})", f" (formerly {invent_company(rng)})", " (Company)")
    return name + rng.choice(tails)


def embellish_holder(rng: random.Random, name: str) -> str:
    """The name, with the kinds of thing that follow one. A line break stands between the holders of a list."""
    others = [invent_holder(rng) for _ in range(rng.randint(1, 4))]
    if not name.endswith(("Limited", "Ltd")):
        return name + rng.choice(_GROUP_TAILS[:5])
    if rng.random() < 0.2:
        numbered = [f"{invent_holder(rng)} {spell_id(rng, invent_id(rng), True)}" for _ in range(rng.randint(1, 14))]
        joint = rng.choice((", ", ", ", "; ", "\n"))
        return name + rng.choice(("\n", ", ")) + joint.join(numbered)
    return name + rng.choice(
        (
            *_GROUP_TAILS,
            f' ("{invent_initials(rng)}")',
            f" ({invent_initials(rng)}){rng.choice(_GROUP_TAILS)}",
            f" as trustee for the {others[0].split()[0]} Family Trust",
            f" of {invent_address(rng)}",
            f" and {others[0]}",
            f", {', '.join(others)} and {invent_holder(rng)} ({spell_id(rng, invent_id(rng), True)})",
            "\n" + "\n".join(others),
        )
    )


def addressee_block(rng: random.Random, name: str) -> str:
    officer = rng.choice(("The Secretary", "The Company Secretary", "Company Secretary", "The Directors", "", ""))
    address = invent_address(rng).split(", ") if rng.random() < 0.7 else []
    fax = f"Fax: 0{rng.randint(2, 8)} {rng.randint(1000, 9999)} {rng.randint(1000, 9999)}" * (rng.random() < 0.3)
    return "\n".join(filter(None, (officer, name, *address, fax)))


def ids_with_names(rng: random.Random, name: str, digits: str) -> str:
    """An ID box that says whose each number is."""
    parties = [(name, digits), *((invent_holder(rng), invent_id(rng)) for _ in range(rng.randint(0, 2)))]
    if rng.random() < 0.5:
        return "\n".join(f"{party} ({spell_id(rng, number, True)})" for party, number in parties)
    return "\n".join(f"{party.partition(' ')[0]} - {spell_id(rng, number)}" for party, number in parties)


def date_remark(rng: random.Random, date: dt.date, pattern: str) -> str:
    later = spell_date(date + dt.timedelta(2), pattern)
    remarks = (
        f"\n({invent_initials(rng)} became aware of the\nchange on {later})",
        f"\n(the holder became aware on {later})",
        " (see Annexure A)",
        "\n(being the date of allotment)",
    )
    return rng.choice(remarks)
