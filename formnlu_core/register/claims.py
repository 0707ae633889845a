"""What the notices claim of a party's name and number, and the evidence on whether two claims are of one entity."""

import math
from collections.abc import Sequence

from msgspec import Struct
from rapidfuzz.fuzz import ratio

from formnlu_core.register.naming import Role, Style, are_akin, core_words, stem

FEW = 3  # a claim made in fewer notices may be a slip
ALIKE = 90  # of 100: a misspelling, where the ACN agrees
YEAR = 365
OLD_NAME_LINGERS = YEAR  # days for which filers go on using a company's old name


class Sighting(Struct, gc=False):  # there are tens of thousands, which the cycle collector need not walk
    """All the notices that name a party in just the same way. What is missing is empty."""

    name_key: str
    acn: str
    style: str
    name: str
    notices: int
    first: int  # days since 1970
    last: int
    least_total: float = math.inf  # logarithms of the total votes that a company's notices imply
    most_total: float = -math.inf
    # Set by `resolve`:
    entity_key: str = ""
    entity: str = ""
    basis: str = "name"


class Claim(Struct, gc=False):
    """The sightings of one name with one ACN, or of one entity."""

    acn: str
    style: str
    notices: int
    first: int
    last: int
    least_total: float
    most_total: float
    sightings: list[Sighting]

    @classmethod
    def of(cls, seen: Sighting) -> "Claim":
        return cls(seen.acn, seen.style, seen.notices, seen.first, seen.last, seen.least_total, seen.most_total, [seen])

    def add(self, seen: Sighting) -> None:
        self.notices += seen.notices
        self.first, self.last = min(self.first, seen.first), max(self.last, seen.last)
        self.least_total = min(self.least_total, seen.least_total)
        self.most_total = max(self.most_total, seen.most_total)
        self.style = max(self.style, seen.style)
        self.sightings.append(seen)

    @property
    def name(self) -> str:
        return commonest_spelling(self.sightings)

    @property
    def stem(self) -> str:
        return stem(self.sightings[0].name_key)

    def overlap(self, other: "Claim") -> int:
        """Days that their notices share; negative where one ends before the other starts."""
        return min(self.last, other.last) - max(self.first, other.first)

    def totals_agree(self, other: "Claim") -> bool:
        """Whether they imply much the same votes on issue at much the same time, as two companies seldom do."""
        return self._totals_apart(other) < 0.03 and self.overlap(other) > -2 * YEAR

    def totals_disagree(self, other: "Claim") -> bool:
        """Whether they are further apart than a company usually grows in the time between them."""
        return 0.15 + 0.35 * max(-self.overlap(other), 0) / YEAR < self._totals_apart(other) < math.inf

    def _totals_apart(self, other: "Claim") -> float:
        return max(self.least_total, other.least_total) - min(self.most_total, other.most_total)


def commonest_spelling(sightings: Sequence[Sighting]) -> str:
    if len(sightings) == 1:
        return sightings[0].name
    # A name that is cut short of its legal form, or in capitals, is the worse title.
    ranks: dict[str, tuple[bool, bool, int, str]] = {}
    for seen in sightings:
        notices = seen.notices + (ranks[seen.name][2] if seen.name in ranks else 0)
        ranks[seen.name] = seen.style != Style.BARE, not seen.name.isupper(), notices, seen.name
    return max(ranks.values())[-1]


def is_namesake(claim: Claim, best: Claim, contested: bool, role: Role) -> bool:
    """Whether a name's other number is that of another entity with the same name, and no slip."""
    if claim.totals_agree(best):
        return False
    if claim.totals_disagree(best) and not contested and best.notices < 5 * claim.notices:
        return True
    if min(claim.style, best.style) < (Style.PUBLIC if role is Role.HOLDER else Style.GROUP):
        return False
    if claim.overlap(best) >= 0 and claim.notices < best.notices:
        return False
    if claim.notices >= FEW:
        return True
    long_after = role is Role.HOLDER or claim.overlap(best) < -5 * YEAR
    return long_after and not contested and best.notices < 5 * claim.notices


def is_variant(claim: Claim, other: Claim, role: Role) -> bool:
    """Whether two names beside one number are spellings of one name."""
    shorter, longer = sorted((claim, other), key=lambda name: len(name.stem))
    alike = ratio(shorter.stem, longer.stem) >= ALIKE
    if role is Role.HOLDER:  # "Wattle Limited" with the number of "Wattle Pty Ltd" is a parent and its subsidiary
        return alike and {claim.style, other.style} != {Style.GROUP, Style.PROPRIETARY}
    if alike or core_words(claim.name) == core_words(other.name):
        return True
    if claim.totals_agree(other) and are_akin(claim.name, other.name):
        return True
    # Filers cut a name short, but "Wattle Limited" is whole, and "Wattle Capital Limited" may be its sister.
    return longer.stem.startswith(shorter.stem) and shorter.style == Style.BARE and not claim.totals_disagree(other)


def is_renaming(claim: Claim, other: Claim, role: Role) -> bool:
    """Whether one name took over from the other. Names in use together are a group's, or funds with one manager."""
    old, new = sorted((claim, other), key=lambda name: (name.first, name.last))
    are_companies = min(old.style, new.style) >= Style.GROUP
    if role is Role.HOLDER and not (are_companies and old.style == new.style):
        return False
    lingers = OLD_NAME_LINGERS if role is Role.COMPANY and are_companies else 0
    if old.last >= min(new.first + lingers, new.last):
        return False
    fewest = min(old.notices, new.notices)
    if fewest >= FEW:
        return True  # whatever the totals, as a new name often comes with a consolidation
    if old.totals_disagree(new):
        return False
    return fewest > 1 or (old.last < new.first - YEAR // 2 and are_akin(old.name, new.name))


def is_same_company(lesser: Claim, greater: Claim) -> bool:
    """For companies that no number joins: a stapled group's members, a foreign company, a name cut short."""
    has_number, styles = lesser.acn and greater.acn, (lesser.style, greater.style)
    may_be_cut = not has_number and Style.BARE in styles and Style.PROPRIETARY not in styles
    agree = lesser.totals_agree(greater)
    if not agree and not (may_be_cut and not lesser.totals_disagree(greater)):
        return False
    one, two = ("".join(core_words(claim.name)) for claim in (lesser, greater))
    if one == two or has_number or not agree:
        return one == two
    same_digits = [*filter(str.isdigit, one)] == [*filter(str.isdigit, two)]
    return same_digits and (one.startswith(two) or two.startswith(one) or ratio(one, two) >= ALIKE)
