"""What the recogniser's training lines say."""

import datetime as dt
import random
from collections.abc import Sequence

from formnlu_core.domain.forms import FORMS, LAWS
from formnlu_core.domain.vocabulary import (
    CLASS_WORDS,
    FINANCE_WORDS,
    GIVEN_NAMES,
    LEGAL_WORDS,
    PLACE_WORDS,
    TRADE_WORDS,
)
from formnlu_core.models.alphabet import ALPHABET
from formnlu_core.samples import facts, spelling

_SECTIONS = [section for form in FORMS.values() for section in (form.voting, *form.sections) if section]
_WORDINGS = (
    *(f"Form {number}" for number in FORMS for _ in range(6)),
    *("Section 671B", "Section 671BB", "page 1/2 15 July 2001", "Signature", "print name", "capacity", "sign here") * 2,
    *LAWS,
    *(text for form in FORMS.values() for texts in (form.titles, *form.prompts.values()) for text in texts),
    *(text for section in _SECTIONS for text in (*section.headings, section.preamble)),
    *(text for section in _SECTIONS for column in section.columns for text in column.headers),
)
_TRADE_TERMS = ("Buy", "Sell", "Purchase", "Sale", "On market", "Borrow", "Return", "Transfer in", "Collateral", "AUD")
_NAME_WORDS = TRADE_WORDS + FINANCE_WORDS + PLACE_WORDS + GIVEN_NAMES
_RUN_TOGETHER = ("rn", "m", "rn", "nn", "ri", "cl", "d", "li", "il", "ll", "co", "oc", "ce", "ea", "ti", "vv", "rt")


def _word(rng: random.Random, words: Sequence[str]) -> str:
    """Names are often made up, so a recogniser must not learn to count on a dictionary."""
    word, other = (rng.choice(rng.choice((words, words, _NAME_WORDS))) for _ in range(2))
    if rng.random() < 0.12:
        return word[: rng.randint(1, 4)] + rng.choice(_RUN_TOGETHER) + other[-rng.randint(1, 4) :]
    return word[: rng.randint(1, 4)] + other[-rng.randint(2, 5) :] if rng.random() < 0.35 else word


def _name(rng: random.Random, words: Sequence[str]) -> str:
    if rng.random() < 0.2:
        embellish = rng.choice((spelling.embellish_company, spelling.embellish_holder))
        return embellish(rng, facts.invent_holder(rng)).replace("\n", " ")
    parts = [_word(rng, words).capitalize() for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.25:
        initials = rng.choice(("", "", ".", ". ", " ", " & ")).join(facts.invent_initials(rng, rng.randint(2, 4)))
        parts.insert(0, initials)
    if rng.random() < 0.1:
        parts.insert(1, rng.choice(("&", "and", "of", "(Australia)", f"No. {rng.randint(1, 30)}", "-")))
    ending = rng.choice((*facts.HOLDER_ENDINGS, "", "", "", "Pty. Ltd.", "P/L", "N.L.", "Ltd.", "Inc.", *LEGAL_WORDS))
    return " ".join([*parts, ending])


def _date(rng: random.Random, by_hand: bool) -> str:
    day = dt.date(1994, 1, 1) + dt.timedelta(rng.randrange(40 * 365))
    patterns: Sequence[str] = spelling.NUMERIC_DATES if by_hand and rng.random() < 0.85 else spelling.DATES
    if not by_hand and rng.random() < 0.2:  # typed over the form's own blanks
        blanks = (rng.choice(("", "_", "_", "__", "_ ", " ")) for _ in range(6))
        patterns = ("{}{{d:02}}{}/{}{{m:02}}{}/{}{{Y}}{}".format(*blanks),)
    return spelling.spell_date(day, rng.choice(patterns))


def _count(rng: random.Random, by_hand: bool) -> str:
    number = int(10 ** rng.uniform(rng.choice((0, 5, 5)), 9.4))
    if rng.random() < 0.12:
        number = round(number, -rng.randint(2, 4))
    text = spelling.spell_votes(
        number, rng.choice((",", ",", ",", "", " ") if by_hand else (",",) * 9 + ("", " ", ", "))
    )
    return rng.choice(("{}",) * 16 + ("({})", "-{}", "${}", f"${{}}.{rng.randrange(100):02}", "{} Ord", "{}*")).format(
        text
    )


def _percentage(rng: random.Random) -> str:
    number = f"{rng.choice((rng.uniform(0, 100), rng.uniform(4, 22))):.{rng.choice((0, 1, 1, 2, 2, 2, 2, 2, 3, 4))}f}"
    return rng.choice(("{}%",) * 12 + ("{}", "{}", "{}", "{} %", "{} %", "*{}%", "${}", "{}% (1)")).format(number)


def _cell(rng: random.Random) -> str:
    """A quantity, a price or a sum of money from a table of trades, where a sign or a point is a speck of ink."""
    number, places = rng.choice(
        ((10 ** rng.uniform(0, 7), 0), (10 ** rng.uniform(1, 8), 2), (10 ** rng.uniform(-2, 2.3), 0))
    )
    if number < 200 and rng.random() < 0.7:
        places = rng.choice((2, 2, 2, 3, 4, 4, 6))
    figure = f"{number:{rng.choice((',', ',', ',', ''))}.{places}f}"
    if places or rng.random() < 0.1:
        figure = rng.choice(("{}",) * 6 + ("${}",) * 5 + ("$ {}", "A${}", "AUD {}", "{} AUD", "USD {}")).format(figure)
    return rng.choice(("{}",) * 8 + ("-{}",) * 4 + ("({})", "({})", "- {}", "+{}")).format(figure)


def _prose(rng: random.Random, words: Sequence[str]) -> str:
    marks = ("{}",) * 14 + ("{},", "{}.", "({})", "“{}”", "{}’s", "{}:", "{};", "{} –", "[{}]", "{}/")
    return " ".join(rng.choice(marks).format(rng.choice(words)) for _ in range(rng.randint(1, 5)))


def invent_line(rng: random.Random, words: Sequence[str], by_hand: bool, is_wording: bool = False) -> str:
    """Text as a form holds it: by hand only values, in print its own wording too."""
    kinds = ("name", "date", "id", "count", "percentage", "class", "wording", "prose", "address", "cell", "jumble")
    weights = (28, 19, 12, 17, 13, 6, 0, 3, 1, 3, 1) if by_hand else (19, 18, 8, 12, 9, 4, 6, 5, 2, 22, 2)
    match "wording" if is_wording else rng.choices(kinds, weights)[0]:
        case "name":
            text = _name(rng, words)
        case "date":
            text = _date(rng, by_hand)
        case "id":
            digits = rng.choice((facts.invent_id(rng), f"{rng.randrange(10**9):09}"))
            text = spelling.spell_id(rng, digits, labelled=rng.random() < 0.2)
        case "count":
            text = _count(rng, by_hand)
        case "percentage":
            text = _percentage(rng)
        case "cell":
            text = _cell(rng)
        case "class":
            choices = (facts.MAIN_CLASSES, facts.MAIN_CLASSES, CLASS_WORDS, (*spelling.BLANKS, "Nil", "NIL", "nil"))
            text = rng.choice(rng.choice(choices if by_hand else (*choices, _TRADE_TERMS, spelling.REFERENCES)))
        case "wording":
            text = rng.choice(("", "", "", f"{rng.randint(1, 7)}. ")) + rng.choice(_WORDINGS)
        case "prose":
            text = _prose(rng, words)
        case "address":
            text = facts.invent_address(rng)
        case _:
            text = "".join(rng.choices(ALPHABET[1:-1] if by_hand else ALPHABET[1:], k=rng.randint(1, 12)))
    parts = text.split() or ["0"]
    while len(parts) > 1 and sum(map(len, parts)) > 26:
        parts.pop(rng.choice((0, -1)))
    text = " ".join(parts)
    return text.upper() if rng.random() < (0.42 if by_hand else 0.22) else text
