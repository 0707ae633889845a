"""Resolves the names and ACNs in the notices to companies and holders.

A name with an ACN beside it claims that number. Names are joined only by a claim that stands, never by likeness alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from rapidfuzz.fuzz import ratio

from formnlu_core.register.aliases import Alias
from formnlu_core.register.naming import Role, Style, name_key, stem

FEW = 3  # a claim made in fewer notices may be a slip
ALIKE = 90  # of 100: a misspelling, where the ACN agrees
OLD_NAME_LINGERS = 365  # days for which filers go on using a company's old name


class Sighting(Struct, gc=False):  # there are tens of thousands, which the cycle collector need not walk
    """All the notices that name a party in just the same way. What is missing is empty."""

    name_key: str
    acn: str
    style: str
    name: str
    notices: int
    first: int  # days since 1970
    last: int
    # Set by `resolve`:
    entity_key: str = ""
    entity: str = ""
    basis: str = "name"


class Claim(Struct, gc=False):
    """The sightings of one name with one ACN."""

    name_key: str
    acn: str
    style: str
    notices: int
    first: int
    last: int
    sightings: list[Sighting]

    def overlap(self, other: "Claim") -> int:
        """Days that their notices share; negative where one ends before the other starts."""
        return min(self.last, other.last) - max(self.first, other.first)


def resolve(sightings: Sequence[Sighting], role: Role, aliases: Iterable[Alias] = ()) -> None:
    """Give each sighting its entity, whatever their order. One with no name and no known ACN gets none."""
    rules = {(alias.name_key, alias.acn): alias.entity for alias in aliases if alias.role is role}
    by_name: dict[str, list[Sighting]] = defaultdict(list)
    aliased: list[tuple[Sighting, str]] = []
    for seen in sightings:
        if rules and (entity := _aliased(seen, rules)):
            aliased.append((seen, entity))
        else:
            by_name[seen.name_key].append(seen)
    nameless = by_name.pop("", [])

    titles: dict[str, str] = {}  # by ACN
    owned: dict[str, list[str]] = defaultdict(list)  # the ACNs of each name
    for acn, claims in _plausible_claims(by_name.values(), role).items():
        standing, latest = _standing(claims, role)
        titles[acn] = _commonest_spelling(latest.sightings)
        for claim in standing:
            owned[claim.name_key].append(acn)

    for key, same_name in by_name.items():
        acns, spelling = owned.get(key, ()), ""
        for seen in same_name:
            if seen.acn in acns:
                seen.entity_key, seen.entity, seen.basis = seen.acn, titles[seen.acn], "acn"
            elif len(acns) == 1:
                seen.entity_key, seen.entity = acns[0], titles[acns[0]]
            else:
                spelling = spelling or _commonest_spelling(same_name)
                seen.entity_key, seen.entity = f"name:{key}", spelling

    labels: dict[str, str] = {}
    for seen, entity in sorted(aliased, key=lambda pair: pair[1]):
        key = name_key(entity)
        target = max(by_name.get(key, ()), key=lambda other: (other.notices, other.entity_key), default=None)
        seen.entity_key = target.entity_key if target else f"name:{key}"
        seen.entity, seen.basis = target.entity if target else labels.setdefault(key, entity), "alias"
    if nameless:
        _settle_by_acn(nameless, sightings)


def _aliased(seen: Sighting, rules: dict[tuple[str, str], str]) -> str | None:
    return rules.get((seen.name_key, seen.acn)) or rules.get((seen.name_key, "")) or rules.get(("", seen.acn))


def _settle_by_acn(nameless: Iterable[Sighting], sightings: Iterable[Sighting]) -> None:
    """A held name is that of its ACN's other notices, provided that they are all of one entity."""
    wanted: dict[str, dict[str, str]] = {seen.acn: {} for seen in nameless if seen.acn}
    for seen in sightings:
        if seen.acn in wanted and seen.name_key:
            wanted[seen.acn][seen.entity_key] = seen.entity
    for seen in nameless:
        entities = wanted.get(seen.acn)
        if entities is not None and len(entities) <= 1:
            seen.entity_key, seen.entity = next(iter(entities.items()), (seen.acn, ""))
            seen.basis = "acn"


def _plausible_claims(names: Iterable[list[Sighting]], role: Role) -> dict[str, list[Claim]]:
    """By ACN, less the slips: a name that is seen with several numbers seldom owns them all."""
    by_acn: dict[str, list[Claim]] = defaultdict(list)
    several: list[list[Claim]] = []
    barred = Style.FOREIGN if role is Role.HOLDER else None
    for same_name in names:
        claims: dict[str, Claim] = {}
        for seen in same_name:
            if not seen.acn or seen.style == barred:
                continue
            if claim := claims.get(seen.acn):
                claim.notices += seen.notices
                claim.first, claim.last = min(claim.first, seen.first), max(claim.last, seen.last)
                claim.style = max(claim.style, seen.style)
            else:
                claim = Claim(seen.name_key, seen.acn, seen.style, seen.notices, seen.first, seen.last, [])
                claims[seen.acn] = claim
                by_acn[seen.acn].append(claim)
            claim.sightings.append(seen)
        if len(claims) > 1:
            several.append(list(claims.values()))

    contested = {claim.acn for rivals in several for claim in rivals if len(by_acn[claim.acn]) > 1}
    for rivals in several:
        best = max(rivals, key=lambda claim: (claim.notices, claim.acn not in contested, claim.acn))
        for claim in rivals:
            if claim is not best and not _is_namesake(claim, best, claim.acn in contested, role):
                by_acn[claim.acn] = [other for other in by_acn[claim.acn] if other is not claim]
                if not by_acn[claim.acn]:
                    del by_acn[claim.acn]
    return by_acn


def _is_namesake(claim: Claim, best: Claim, contested: bool, role: Role) -> bool:
    """Whether a name's other number is that of another company, which bore the same name at another time."""
    if min(claim.style, best.style) < (Style.PUBLIC if role is Role.HOLDER else Style.GROUP):
        return False
    if claim.overlap(best) >= 0 and claim.notices < best.notices:
        return False
    return claim.notices >= FEW or not (contested or best.notices >= 5 * claim.notices)


def _standing(claims: list[Claim], role: Role) -> tuple[list[Claim], Claim]:
    """The claims on one ACN that are all of one entity, and that which bears its latest name."""
    if len(claims) == 1:
        return claims, claims[0]
    sureness = (lambda claim: claim.style) if role is Role.HOLDER else (lambda claim: "")
    latest, *others = sorted(claims, key=lambda c: (sureness(c), c.notices, c.last, c.name_key), reverse=True)
    standing, names = [latest], [latest]
    for claim in others:
        if any(_is_variant(claim, name, role) for name in names):
            standing.append(claim)
        elif all(_is_renaming(claim, name, role) for name in names):
            standing.append(claim)
            names.append(claim)
    return standing, max(names, key=lambda claim: (claim.first, claim.last, claim.name_key))


def _is_variant(claim: Claim, other: Claim, role: Role) -> bool:
    shorter, longer = sorted((stem(claim.name_key), stem(other.name_key)), key=len)
    if role is Role.COMPANY:  # filers cut a company's name short
        return longer.startswith(shorter) or ratio(shorter, longer) >= ALIKE
    # "Wattle Limited" with the number of "Wattle Pty Ltd" is a parent and its subsidiary.
    return {claim.style, other.style} != {Style.GROUP, Style.PROPRIETARY} and ratio(shorter, longer) >= ALIKE


def _is_renaming(claim: Claim, other: Claim, role: Role) -> bool:
    """Whether one name took over from the other. Names in use together are a group's, or funds with one manager."""
    are_companies = min(claim.style, other.style) >= Style.GROUP
    if role is Role.COMPANY:
        old, new = sorted((claim, other), key=lambda name: (name.first, name.last))
        return old.last - new.first < (OLD_NAME_LINGERS if are_companies else 0)
    return are_companies and claim.style == other.style and claim.overlap(other) < 0


def _commonest_spelling(sightings: Sequence[Sighting]) -> str:
    if len(sightings) == 1:
        return sightings[0].name
    notices: dict[str, int] = defaultdict(int)
    for seen in sightings:
        notices[seen.name] += seen.notices
    return max(notices, key=lambda name: (not name.isupper(), notices[name], name))
