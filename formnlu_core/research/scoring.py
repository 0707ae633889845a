"""Scores records against gold: one JSON object a file, with "?" for a value that is left out."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS, VOTING_KEYS
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Holding, Notice, Record, Status
from formnlu_core.domain.rows import Transaction
from formnlu_core.domain.vocabulary import IN_FULL
from formnlu_core.errors import UsageError

Gold = dict[str, Any]

_LEFT_OUT = "?"


@dataclass(frozen=True, slots=True)
class Verdict:
    path: str
    right: bool  # the published value or, if it is held, the guess
    held: bool


def load_gold(file: Path) -> list[Gold]:
    try:
        golds = [json.loads(line) for line in file.read_text("utf-8-sig").splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        raise UsageError(f"{file} cannot be read as gold: {error}") from error
    if not golds or not all(isinstance(gold, dict) and {"file", "form"} <= gold.keys() for gold in golds):
        raise UsageError(f'{file} is not gold: each line needs a "file" and a "form"')
    return golds


def _bare(name: object) -> str:
    words = re.findall(r"&|[a-z\d]+", re.sub(r"^\W*the\b", "", str(name).lower()))
    return "".join(IN_FULL.get(word, word) for word in words)


def agrees(path: str, wanted: object, value: object) -> bool:
    """Names and classes may differ in case, spacing, punctuation and Ltd for Limited. All else must be exact."""
    if wanted is not None and value is not None and path.endswith(("name", "class")):
        return any(_bare(name) == _bare(value) for name in (wanted if isinstance(wanted, list) else [wanted]))
    return wanted == to_plain(value)  # type: ignore[arg-type]


def _comparisons(gold: Gold, notice: Notice) -> dict[str, tuple[object, object]]:
    pairs = {str(key): (gold.get(key), getattr(notice, key)) for key in ("form", *HEADER_KEYS)}
    pairs |= {key: (wanted, getattr(notice, key)) for key, wanted in gold.get("total", {}).items()}
    if (wanted_rows := gold.get("holdings", [])) != _LEFT_OUT:
        rows = [holding for holding in notice.holdings if holding.table == 1]
        for place in range(max(len(rows), len(wanted_rows))):
            wanted: Gold = wanted_rows[place] if place < len(wanted_rows) else {}
            row = rows[place] if place < len(rows) else Holding()
            pairs |= {f"holdings.{place}.{key}": (wanted.get(key), getattr(row, key)) for key in VOTING_KEYS}
            if not place and "total" not in gold and len(wanted_rows) < 2:
                differing = [key for key in FIGURE_KEYS if getattr(notice, key) != getattr(row, key)]
                pairs |= {key: (wanted.get(key), getattr(notice, key)) for key in differing}
    return pairs


def verdicts(gold: Gold, record: Record) -> Iterator[Verdict]:
    notice = record.notices[0] if record.notices else Notice(form="")
    guesses = {item.field: item.guess for item in notice.review}
    set_aside = record.status in (Status.FAILED, Status.UNSUPPORTED_FORMAT)
    yield from (Verdict("notices", right=False, held=False) for _ in record.notices[1:])
    for path, (wanted, published) in _comparisons(gold, notice).items():
        held = set_aside or (published is None and path in guesses)
        value = guesses.get(path) if held else published
        if wanted != _LEFT_OUT and (wanted, value) != (None, None):
            yield Verdict(path, agrees(path, wanted, value), held)


def _trades_f1(gold: Gold, record: Record) -> float | None:
    wanted = Counter(map(tuple, gold.get("transactions", [])))
    trades = record.notices[0].transactions if record.notices else []
    found = Counter(
        (to_plain(trade.date), round(abs(trade.quantity)))
        for trade in trades
        if trade.quantity is not None and not trade.date_from
    )
    size = wanted.total() + found.total()
    return 2 * (wanted & found).total() / size if size and "transactions" in gold else None


def trade_cells(trade: Transaction) -> list[Any]:
    """As gold has a trade: its date, quantity, sign and amount."""
    quantity = trade.votes_affected if trade.quantity is None else trade.quantity
    return [to_plain(trade.date), quantity and abs(quantity), trade.sign, trade.amount]


def _outcome(wanted: list[Any], found: list[Any]) -> str:
    """Gold's sign is null where the page does not say, and is then not judged."""
    judged = [place for place, cell in enumerate(wanted) if cell != _LEFT_OUT and (place, cell) != (2, None)]
    differing = [found[place] for place in judged if found[place] != wanted[place]]
    return "right" if not differing else "partial" if all(cell is None for cell in differing) else "wrong"


def trade_outcomes(trades: list[list[Any]], notice: Notice) -> Counter[str]:
    """How many are `right`, `partial`, `wrong` or `missed`, and of those how many are `lost` or have a `wrong_sign`."""
    outcomes: Counter[str] = Counter()
    wanted, spare = [trade for trade in trades if trade[1]], list(map(trade_cells, notice.transactions))
    # The best pairs first. Each round looks only among the rows that agree in these cells.
    for outcome, alike in (
        ("right", [1]),
        ("right", []),
        ("partial", []),
        ("wrong", [0, 1]),
        ("wrong", [1]),
        ("wrong", [0]),
    ):
        near = defaultdict(list)
        for found in spare:
            near[tuple(found[place] for place in alike)].append(found)
        unpaired = []
        for trade in wanted:
            rivals = near[tuple(trade[place] for place in alike)]
            if (partner := next((found for found in rivals if _outcome(trade, found) == outcome), None)) is None:
                unpaired.append(trade)
                continue
            rivals.remove(partner)
            outcomes[outcome] += 1
            outcomes["wrong_sign"] += trade[1] == partner[1] and {trade[2], partner[2]} == {1, -1}
        wanted, spare = unpaired, [found for rivals in near.values() for found in rivals]
    outcomes.update(missed=len(wanted), wrong=sum(bool(found[1]) for found in spare))
    warned = any(item.field.startswith("transactions") for item in notice.review)
    if notice.form and not warned and "transactions" not in notice.unread_sections:
        outcomes["lost"] = outcomes["missed"] + outcomes["partial"]
    return outcomes


def _row_shares(gold: Gold, record: Record) -> Iterator[tuple[str, float]]:
    """This notice's part in each figure of the row tables."""
    notice = record.notices[0] if record.notices else Notice(form="")
    if (f1 := _trades_f1(gold, record)) is not None:
        yield "rows", f1
    if gold.get("trades", _LEFT_OUT) != _LEFT_OUT:
        outcomes = trade_outcomes(gold["trades"], notice)
        if judged := sum(outcomes[name] for name in ("right", "partial", "wrong", "missed")):
            yield from ((f"trades_{name}", outcomes[name] / judged) for name in ("right", "wrong", "lost"))
    if {_LEFT_OUT, None}.isdisjoint(gold.get("interests", _LEFT_OUT)):
        wanted = Counter(filter(None, gold["interests"]))
        found = Counter(filter(None, (row.votes or row.number for row in notice.interests)))
        if wanted or found:
            yield "interests", 2 * (wanted & found).total() / (wanted.total() + found.total())


def score(pairs: Iterable[tuple[Gold, Record]]) -> dict[str, float]:
    judged: list[Verdict] = []
    shares: dict[str, list[float]] = defaultdict(list)
    misjudged = 0
    for gold, record in pairs:
        if gold["form"] == "other":
            misjudged += record.status not in (Status.NOT_A_NOTICE, Status.UNSUPPORTED_FORMAT)
            continue
        judged += verdicts(gold, record)
        for name, part in _row_shares(gold, record):
            shares[name].append(part)

    def share(parts: Iterable[float], whole: int = len(judged)) -> float:
        return round(100 * sum(parts) / max(whole, 1), 2)

    figures = {
        "fields": len(judged),
        "read": share(verdict.right for verdict in judged),
        "wrong": share(not (verdict.right or verdict.held) for verdict in judged),
        "held": share(verdict.held for verdict in judged),
        "others_misjudged": misjudged,
    }
    return figures | {name: share(parts, len(parts)) for name, parts in shares.items()}
