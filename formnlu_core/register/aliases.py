"""The CSV in which users merge and split entities, and put holders in groups."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from formnlu_core.errors import FormnluError
from formnlu_core.normalise.ids import acn_of
from formnlu_core.register.naming import Role, name_key
from formnlu_core.storage.spreadsheets import Row, read_rows

HEADINGS = {"role": "role", "name": "name alias", "acn": "acn abn", "entity": "entity", "group": "group"}


@dataclass(frozen=True, slots=True)
class Alias:
    """Notices with this name, this ACN, or both where both are given, are of `entity`, or of a member of `group`."""

    role: Role
    name_key: str
    acn: str
    entity: str
    group: str = ""
    line: int = field(default=0, compare=False)
    via: str = field(default="", compare=False)  # the entity that its own row gives


def parse_aliases(data: bytes, where: str) -> list[Alias]:
    """Each alias points at its final entity, however many rows lead there."""
    aliases: dict[tuple[Role, str, str], Alias] = {}
    for line, row in _rows(data, where):
        try:
            for alias in _aliases_of(row, line):
                key = alias.role, alias.name_key, alias.acn
                aliases[key] = _merged(aliases.get(key, alias), alias)
        except ValueError as error:
            raise FormnluError(f"{where}, line {line}: {error}") from None

    def final(alias: Alias) -> Alias:
        passed = set()
        entity = alias.entity
        while onward := aliases.get((alias.role, key := name_key(entity), "")):
            if name_key(onward.entity) in {key, ""}:
                break
            if key in passed:
                raise FormnluError(f"{where}: the rows for {entity!r} lead round in a circle")
            passed.add(key)
            entity = onward.entity
        return replace(alias, entity=entity, via=alias.entity)

    return [final(alias) for alias in aliases.values()]


def _rows(data: bytes, where: str) -> list[tuple[int, Row]]:
    if not data.strip():
        return []
    try:
        return list(read_rows(data, HEADINGS, "entity"))
    except ValueError as error:
        with suppress(ValueError):  # a file of groups alone needs no column for entities
            return list(read_rows(data, HEADINGS, "group"))
        raise FormnluError(f"{where}: {error}") from None


def _merged(earlier: Alias, later: Alias) -> Alias:
    for first, second in ((earlier.entity, later.entity), (earlier.group, later.group)):
        if first and second and name_key(first) != name_key(second):
            raise ValueError(f"an earlier row gives the same name and ACN to {first!r}")
    return replace(earlier, entity=earlier.entity or later.entity, group=earlier.group or later.group)


def _aliases_of(row: Row, line: int) -> list[Alias]:
    role, name, acn, entity, group = (" ".join(row.get(column, "").split()) for column in HEADINGS)
    if next(iter(row.values())).startswith("#"):
        return []
    if role.lower() not in {"", *Role}:
        raise ValueError(f"the role is {role!r}, but must be company, holder or empty")
    if not name_key(entity or group) or not (name_key(name) or acn):
        raise ValueError("a row needs an entity or a group, and a name or an ACN")
    if group and role.lower() == Role.COMPANY:
        raise ValueError("only a holder can be in a group")
    roles = [Role(role.lower())] if role else list(Role) if entity else [Role.HOLDER]
    return [Alias(role, name_key(name), acn and _acn(acn), entity, group, line) for role in roles]


def _acn(text: str) -> str:
    # A spreadsheet drops leading zeros, and pandas adds ".0". The check digit shows whether putting that right worked.
    whole, point, fraction = text.replace(",", ".").rpartition(".")
    digits = "".join(filter(str.isdigit, whole if point and fraction in {"0", "00"} else text))
    if acn := acn_of(digits.zfill(9)):
        return acn
    raise ValueError(f"{text!r} is not a valid ACN, nor the ABN of a company")
