"""The CSV in which users merge and split entities."""

from dataclasses import dataclass, replace

from formnlu_core.errors import FormnluError
from formnlu_core.normalise.ids import acn_of
from formnlu_core.register.naming import Role, name_key
from formnlu_core.storage.spreadsheets import read_rows

HEADINGS = {"role": "role", "name": "name alias", "acn": "acn abn", "entity": "entity"}


@dataclass(frozen=True, slots=True)
class Alias:
    """Notices with this name, this ACN, or both where both are given, are of `entity`."""

    role: Role
    name_key: str
    acn: str
    entity: str


def parse_aliases(data: bytes, where: str) -> list[Alias]:
    """Each alias points at its final entity, however many rows lead there."""
    aliases: dict[tuple[Role, str, str], Alias] = {}
    try:
        rows = list(read_rows(data, HEADINGS, "entity")) if data.strip() else []
    except ValueError as error:
        raise FormnluError(f"{where}: {error}") from None
    for line, row in rows:
        try:
            for alias in _aliases_of(row):
                other = aliases.setdefault((alias.role, alias.name_key, alias.acn), alias)
                if name_key(other.entity) != name_key(alias.entity):
                    raise ValueError(f"an earlier row gives the same name and ACN to {other.entity!r}")
        except ValueError as error:
            raise FormnluError(f"{where}, line {line}: {error}") from None

    def final(alias: Alias) -> Alias:
        passed = set()
        entity = alias.entity
        while (onward := aliases.get((alias.role, key := name_key(entity), ""))) and name_key(onward.entity) != key:
            if key in passed:
                raise FormnluError(f"{where}: the rows for {entity!r} lead round in a circle")
            passed.add(key)
            entity = onward.entity
        return replace(alias, entity=entity)

    return [final(alias) for alias in aliases.values()]


def _aliases_of(row: dict[str, str]) -> list[Alias]:
    role, name, acn, entity = (" ".join(row.get(column, "").split()) for column in HEADINGS)
    if next(iter(row.values())).startswith("#"):
        return []
    if role.lower() not in {"", *Role}:
        raise ValueError(f"the role is {role!r}, but must be company, holder or empty")
    if not name_key(entity) or not (name_key(name) or acn):
        raise ValueError("a row needs an entity, and a name or an ACN")
    roles = [Role(role.lower())] if role else list(Role)
    return [Alias(role, name_key(name), acn and _acn(acn), entity) for role in roles]


def _acn(text: str) -> str:
    # A spreadsheet drops leading zeros, and pandas adds ".0". The check digit shows whether putting that right worked.
    whole, point, fraction = text.replace(",", ".").rpartition(".")
    digits = "".join(filter(str.isdigit, whole if point and fraction in {"0", "00"} else text))
    if acn := acn_of(digits.zfill(9)):
        return acn
    raise ValueError(f"{text!r} is not a valid ACN, nor the ABN of a company")
