"""Resolves the names and ACNs in the notices to companies and holders.

A name with an ACN beside it claims that number. Names are joined only by a claim that stands or, for companies, by the
total votes that their notices imply: never by likeness alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from formnlu_core.register.aliases import Alias
from formnlu_core.register.claims import (
    Claim,
    Sighting,
    commonest_spelling,
    is_namesake,
    is_renaming,
    is_same_company,
    is_variant,
)
from formnlu_core.register.naming import Role, Style, name_key, stem

SHARED_START = 5  # letters: companies are compared only if their names start alike
MOST_COMPARED = 12  # of those, each with this many neighbours in the alphabet


def resolve(sightings: Sequence[Sighting], role: Role, aliases: Iterable[Alias] = ()) -> None:
    """Give each sighting its entity, whatever their order. One with no name and no known ACN gets none."""
    rules = {(alias.name_key, alias.acn): alias.entity for alias in aliases if alias.role is role and alias.entity}
    by_name: dict[str, list[Sighting]] = defaultdict(list)
    aliased: list[tuple[Sighting, str]] = []
    for seen in sightings:
        if rules and (entity := rule_for(seen, rules)):
            aliased.append((seen, entity))
        else:
            by_name[seen.name_key if role is Role.HOLDER else _company_name(seen.name_key)].append(seen)
    nameless = by_name.pop("", [])

    titles: dict[str, str] = {}  # by ACN
    for acn, claims in _plausible_claims(by_name.values(), role).items():
        standing, latest = _standing(claims, role)
        titles[acn] = latest.name
        for claim in standing:
            for seen in claim.sightings:
                seen.entity_key, seen.entity, seen.basis = acn, titles[acn], "acn"
    for same_name in by_name.values():
        _resolve_by_name(same_name, titles, role)
    if role is Role.COMPANY:
        _join_by_totals(seen for same_name in by_name.values() for seen in same_name)

    labels: dict[str, str] = {}
    for seen, entity in sorted(aliased, key=lambda pair: pair[1]):
        key = name_key(entity)
        bearers = by_name.get(key if role is Role.HOLDER else _company_name(key), ())
        target = max(bearers, key=lambda other: (other.notices, other.entity_key), default=None)
        seen.entity_key = target.entity_key if target else f"name:{key}"
        seen.entity, seen.basis = target.entity if target else labels.setdefault(key, entity), "alias"
    if nameless:
        _settle_by_acn(nameless, sightings)


def rule_for(seen: Sighting, rules: dict[tuple[str, str], str]) -> str | None:
    """Of rules by name key and ACN, the narrowest that covers the sighting."""
    return rules.get((seen.name_key, seen.acn)) or rules.get((seen.name_key, "")) or rules.get(("", seen.acn))


def _company_name(key: str) -> str:
    """Filers drop a company's "Limited", and an NL becomes one. A Pty Ltd is never the listed company of that name."""
    return key if key.endswith(("pty", "ptylimited")) else stem(key)


def _resolve_by_name(same_name: list[Sighting], titles: dict[str, str], role: Role) -> None:
    """Those whose own number did not stand go to the name's, if it has just one."""
    if len(same_name) == 1:  # as most are
        seen = same_name[0]
        if not seen.entity_key:
            seen.entity_key, seen.entity = f"name:{seen.name_key}", seen.name
        return
    if not (rest := [seen for seen in same_name if not seen.entity_key]):
        return
    acns = {seen.entity_key for seen in same_name} - {""}
    if len(acns) == 1:
        entity_key = acns.pop()
        entity = titles[entity_key]
    else:
        entity = commonest_spelling(same_name)
        entity_key = "name:" + next(seen.name_key for seen in same_name if seen.name == entity)
    for seen in rest:
        # A name that several companies bear says nothing of one that gives yet another number.
        own_number = f"-{seen.acn}" if acns and seen.acn and role is Role.COMPANY else ""
        seen.entity_key, seen.entity = entity_key + own_number, entity


def _join_by_totals(sightings: Iterable[Sighting]) -> None:
    """A company joins a better known one only if just one fits, so that no name links two others."""
    members: dict[str, list[Sighting]] = defaultdict(list)
    for seen in sightings:
        members[seen.entity_key].append(seen)
    names = sorted({(seen.name_key, key) for key, found in members.items() for seen in found})

    @cache
    def whole(key: str) -> Claim:
        first, *others = members[key]
        claim = Claim.of(first)
        for seen in others:
            claim.add(seen)
        claim.acn = key if key.isdigit() else ""
        return claim

    def rank(key: str) -> tuple[bool, int, str]:
        return key.isdigit(), whole(key).notices, key

    fitting: dict[str, set[str]] = defaultdict(set)
    for place, (name, key) in enumerate(names):
        start = stem(name)[:SHARED_START]
        for other_name, other in names[place + 1 : place + 1 + MOST_COMPARED]:
            if not other_name.startswith(start):
                break
            lesser, greater = sorted((key, other), key=rank)
            if key != other and is_same_company(whole(lesser), whole(greater)):
                fitting[lesser].add(greater)
    for key in sorted(fitting, key=rank, reverse=True):
        targets = {(seen.entity_key, seen.entity) for other in fitting[key] for seen in members[other]}
        if len(targets) == 1:
            for seen in members[key]:
                (seen.entity_key, seen.entity), seen.basis = min(targets), "total_votes"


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
                claim.add(seen)
            else:
                claims[seen.acn] = claim = Claim.of(seen)
                by_acn[seen.acn].append(claim)
        if len(claims) > 1:
            several.append(list(claims.values()))

    contested = {claim.acn for rivals in several for claim in rivals if len(by_acn[claim.acn]) > 1}
    for rivals in several:
        best = max(rivals, key=lambda claim: (claim.notices, claim.acn not in contested, claim.last, claim.acn))
        for claim in rivals:
            if claim is not best and not is_namesake(claim, best, claim.acn in contested, role):
                by_acn[claim.acn] = [other for other in by_acn[claim.acn] if other is not claim]
                if not by_acn[claim.acn]:
                    del by_acn[claim.acn]
    return by_acn


def _standing(claims: list[Claim], role: Role) -> tuple[list[Claim], Claim]:
    """The claims on one ACN that are all of one entity, and that which bears its latest name."""
    if len(claims) == 1:
        return claims, claims[0]
    sureness = (lambda claim: claim.style) if role is Role.HOLDER else (lambda claim: "")
    latest, *others = sorted(claims, key=lambda c: (sureness(c), c.notices, -c.first, c.name), reverse=True)
    standing, names = [latest], [latest]
    for claim in others:
        if any(is_variant(claim, name, role) for name in names):
            standing.append(claim)
        elif all(is_renaming(claim, name, role) for name in names):
            standing.append(claim)
            names.append(claim)
    return standing, max(names, key=lambda claim: (claim.first, claim.last, claim.name))
