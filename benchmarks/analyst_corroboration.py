"""Measures corroboration and the resolution of companies, on a generated market or on real pages with answers.

python -m benchmarks.analyst_corroboration WORK [--notices 2000] [--seed 0] [--no-manifest]
python -m benchmarks.analyst_corroboration WORK --pages FOLDER... --gold FILE.jsonl...

The files and their readings are kept in WORK, so a run can be taken up again. Delete `records.jsonl` to read anew.
"""

import argparse
import datetime as dt
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from formnlu_core.domain.encoding import decode_record
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Notice, Record
from formnlu_core.lake.entries import Extraction, Lodgement, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.slots import slot_at
from formnlu_core.register.corroboration.verdicts import apply_verdicts, verdicts_in
from formnlu_core.register.database import open_database
from formnlu_core.register.events import DATES, FIGURES
from formnlu_core.register.naming import core_words, name_key
from formnlu_core.register.publishing import publish_register
from formnlu_core.samples.files import Medium, make_sample
from formnlu_core.samples.market import market

HEADER = ("company_name", "company_id", "holder_name", "holder_id", *DATES)
MISSING = 0.1  # of the market's notices
Gold = dict[str, dict[str, Any]]  # by the name of the file


def make_market(folder: Path, count: int, seed: int) -> Gold:
    """`count` notices are left once the missing ones are dropped. Half are faxed or handwritten."""
    rng, total, gold = random.Random(seed), round(count / (1 - MISSING)), {}
    kept = set(rng.sample(range(total), count))
    folder.mkdir(parents=True, exist_ok=True)
    for number, filing in enumerate(market(total, seed)):
        medium = rng.choice((Medium.DIGITAL, Medium.DIGITAL, Medium.FAX, Medium.HANDWRITTEN))
        file = folder / f"n{number:05}.{'pdf' if medium is Medium.DIGITAL else 'tif'}"
        if number in kept:
            if not file.exists():
                file.write_bytes(make_sample(seed * 100_000 + number, notice=filing.notice, medium=medium).data)
            released = dt.datetime.combine(filing.released, dt.time(), dt.UTC)
            gold[file.name] = asdict(filing.notice) | {"released_at": released}
    return gold


def read_all(folders: list[Path], kept: Path, workers: int) -> list[Record]:
    done = {Path(json.loads(line)["file"]).name for line in kept.read_text().splitlines()} if kept.exists() else set()
    if files := sorted(str(file) for folder in folders for file in folder.iterdir() if file.name not in done):
        command = [sys.executable, "-m", "flows.cli", "extract", "--json", "--summary-only", f"--workers={workers}"]
        with kept.open("a") as output:
            subprocess.run([*command, *files], stdout=output, check=False)
    return list(map(decode_record, kept.read_text().splitlines()))


def answers(gold: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The header's values and the first voting table's. The overall position only repeats a row."""
    yield from ((name, gold.get(name)) for name in HEADER)
    for place, row in enumerate(gold["holdings"] if isinstance(gold["holdings"], list) else ()):
        yield from ((f"holdings.{place}.{name}", row.get(name)) for name in ("security_class", *FIGURES))


def outcome(notice: Notice, path: str, answer: Any) -> str:
    slot = slot_at(notice, path)
    value = slot and slot.value
    if slot and slot.held:
        return "held" if answer is not None or slot.value_or_guess is not None else "blank"
    if value is None or answer is None:
        return "blank" if value is answer else "wrong"
    if path.endswith(("_name", "_class")):
        accepted = answer if isinstance(answer, list) else [answer]
        return "right" if name_key(str(value)) in map(name_key, accepted) else "wrong"
    return "right" if value == to_plain(answer) else "wrong"


def measure(records: list[Record], gold: Gold, lake: str, errors: bool) -> None:
    journal, readings = Journal(Lake.create(lake)), {}
    for record in records:
        lodgement = Lodgement(released_at=gold.get(Path(record.file).name, {}).get("released_at"))
        document_id = sha256(Path(record.file).name.encode()).hexdigest()
        readings[f"{document_id}-1"] = Source(record.file, 1, lodgement=lodgement), Extraction.of(record, document_id)
    land(journal, "benchmark", list(readings.values()))
    publish(journal)
    publish_register(journal)
    with open_database(lake) as database:
        checks = dict(database.query("SELECT notice_id, checks FROM notices").fetchall())
        keys = dict(
            database.query(
                "SELECT notice_id, company_key FROM positions WHERE doubt IS DISTINCT FROM 'no_name'"
            ).fetchall()
        )

    counts: Counter[tuple[str, str]] = Counter()
    by_field: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    companies = []
    for notice_id, record in zip(readings, records, strict=True):
        if not record.notices or not (truth := gold.get(Path(record.file).name)) or "holdings" not in truth:
            continue
        apply_verdicts(after := deepcopy(record.notices[0]), verdicts_in(notice_id, checks[notice_id]))
        for path, answer in answers(truth):
            change = outcome(record.notices[0], path, answer), outcome(after, path, answer)
            if answer != "?" and change[0] != "blank":
                counts[change] += 1
                by_field[path.rpartition(".")[2]][change] += 1
                if errors and change != ("right", "right") and change != ("held", "right"):
                    slot = slot_at(after, path)
                    print(*change, Path(record.file).name, path, repr(answer), slot and repr(slot.value_or_guess))
        if notice_id in keys and truth.get("company_name") not in (None, "?"):
            companies.append((keys[notice_id], truth))
    report(counts, by_field)
    report_companies(companies)


def report(counts: Counter[tuple[str, str]], by_field: dict[str, Counter[tuple[str, str]]]) -> None:
    def total(found: Counter[tuple[str, str]], side: int, kind: str) -> int:
        return sum(count for change, count in found.items() if change[side] == kind)

    print("| value | held | settled | wrongly | sent back | of those, wrong | wrong before | wrong after |")
    print("| --- " * 8 + "|")
    for name, found in (*by_field.items(), ("all", counts)):
        settled, back = found["held", "right"] + found["held", "wrong"], found["wrong", "held"]
        row = total(found, 0, "held"), settled, found["held", "wrong"], back + found["right", "held"], back
        print(f"| {name} |", *(f"{n} |" for n in (*row, total(found, 0, "wrong"), total(found, 1, "wrong"))))
    values, held = counts.total(), total(counts, 0, "held")
    print(f"\nSettled {100 * settled / max(held, 1):.1f}% of the held values.", end=" ")
    print(
        "Published wrong: {:.2f}% of {:,} values before, {:.2f}% after.".format(
            100 * total(counts, 0, "wrong") / values, values, 100 * total(counts, 1, "wrong") / values
        )
    )


def report_companies(companies: list[tuple[str, dict[str, Any]]]) -> None:
    """The answers name no entities, so this lists the cases for a person to judge: a rename also shares a key."""
    names: dict[str, dict[str, str]] = defaultdict(dict)  # by key
    keys: dict[str, set[str]] = defaultdict(set)  # by name, and by number
    labels: dict[str, set[str]] = defaultdict(set)
    for key, truth in companies:
        name = truth["company_name"][0] if isinstance(truth["company_name"], list) else truth["company_name"]
        names[key]["".join(core_words(name))] = name
        for clue in filter(None, ("".join(core_words(name)), (truth.get("company_id") or "").strip("?")[-9:])):
            keys[clue].add(key)
            labels[clue].add(name)
    print(f"\n{len(names)} company keys. Those with more than one name in the answers:")
    print(*(f"  {key}: {'; '.join(found.values())}" for key, found in names.items() if len(found) > 1), sep="\n")
    print("Names or numbers in the answers with more than one key:")
    split = {
        f"  {'; '.join(sorted(labels[clue]))}: {', '.join(sorted(found))}"
        for clue, found in keys.items()
        if len(found) > 1
    }
    print(*sorted(split), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--notices", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-manifest", action="store_true", help="leave out the market's release times")
    parser.add_argument("--pages", type=Path, nargs="+", help="folders of real notices, in place of the market")
    parser.add_argument("--gold", type=Path, nargs="+", default=[], help="their answers")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--errors", action="store_true", help="list each value that ends held or wrong")
    options = parser.parse_args()
    work = options.work / ("pages" if options.pages else f"market-{options.notices}-{options.seed}")
    work.mkdir(parents=True, exist_ok=True)
    if options.pages:
        lines = (json.loads(line) for file in options.gold for line in file.read_text().splitlines())
        gold = {Path(answer["file"]).name: answer for answer in lines}
    else:
        gold = make_market(work / "inbox", options.notices, options.seed)
    for answer in gold.values() if options.no_manifest else ():
        answer["released_at"] = None
    records = read_all(options.pages or [work / "inbox"], work / "records.jsonl", options.workers)
    with tempfile.TemporaryDirectory() as lake:
        measure(records, gold, lake, options.errors)


if __name__ == "__main__":
    main()
