"""Scores the newer kinds of notice, measures included: `python -m benchmarks.new_forms`. See docs/forms.md."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS, VOTING_KEYS
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Notice, Regime, Status
from formnlu_core.reading.pipeline import read_document
from formnlu_core.research.scoring import Gold, agrees, load_gold
from formnlu_core.samples.files import Medium, make_sample

Case = tuple[str, bytes, Gold]


def values_of(notice: Gold) -> dict[str, tuple[object, str]]:
    """Each value with its path, under a name that does not depend on the order of the measures."""
    values = {str(key): (notice.get(key), str(key)) for key in ("form", "regime", *HEADER_KEYS)}
    for place, row in enumerate(notice.get("holdings", [])):
        values |= {f"holdings.{place}.{key}": (row.get(key), f"holdings.{place}.{key}") for key in VOTING_KEYS}
    for place, row in enumerate(notice.get("measures", [])):
        values |= {f"measures.{row['measure']}.{key}": (row[key], f"measures.{place}.{key}") for key in FIGURE_KEYS}
    return values


def outcomes(gold: Gold, found: Notice) -> Iterator[tuple[str, str, object, object]]:
    """A value is `right` or `wrong` if it is published or missed in silence, and else `held_right` or `held_wrong`."""
    answers, values = values_of(gold), values_of(asdict(found))
    guesses = {item.field: item.guess for item in found.review}
    for name in answers | values:
        answer, (value, path) = to_plain(answers.get(name, (None,))[0]), values.get(name, (None, ""))
        is_unread = not path and name.partition(".")[0] in found.unread_sections
        value = guesses.get(path, value)
        if answer != "?" and (answer, value) != (None, None):
            outcome = "right" if agrees(name, answer, value) else "wrong"
            yield f"held_{outcome}" if is_unread or path in guesses else outcome, name, answer, value


def score(title: str, cases: Iterable[Case], errors: bool) -> str:
    counts: Counter[str] = Counter()
    files = 0
    for name, data, gold in cases:
        record, files = read_document(name, data, ReadOptions()), files + 1
        if len(record.notices) == 1:
            judged = list(outcomes(gold, record.notices[0]))
        else:
            outcome = "held_wrong" if record.status in (Status.FAILED, Status.UNSUPPORTED_FORMAT) else "wrong"
            judged = [(outcome, path, value, None) for value, path in values_of(gold).values() if value is not None]
        counts.update(outcome for outcome, *_ in judged)
        if errors and (faults := sorted((entry for entry in judged if entry[0] != "right"), key=lambda e: e[0])):
            print(name, len(faults), *faults[::-1][:3])
    read, held = counts["right"] + counts["held_right"], counts["held_right"] + counts["held_wrong"]
    shares = " | ".join(f"{100 * count / counts.total():.2f}" for count in (read, counts["wrong"], held))
    return f"| {title} | {files} | {counts.total():,} | {shares} |"


def generated(regime: Regime, medium: Medium, seeds: range) -> Iterator[Case]:
    for seed in seeds:
        sample = make_sample(seed, regime=regime, medium=medium)
        yield f"seed {seed}", sample.data, asdict(sample.notice)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--count", type=int, default=100, help="notices of each kind")
    parser.add_argument("--regime", type=Regime, nargs="+", default=list(Regime)[1:])
    parser.add_argument("--medium", type=Medium, nargs="+", default=[Medium.DIGITAL, Medium.SCAN])
    parser.add_argument("--files", type=Path, nargs=2, metavar=("FOLDER", "GOLD"), help="in place of generated notices")
    parser.add_argument("--errors", action="store_true", help="list values that are not published right")
    options = parser.parse_args()
    print("| set | notices | values | read | wrong | held |\n" + "| --- " * 6 + "|")
    if options.files:
        folder, golds = options.files
        cases = ((gold["file"], (folder / gold["file"]).read_bytes(), gold) for gold in load_gold(golds))
        print(score(folder.name, cases, options.errors))
        return
    seeds = range(options.first_seed, options.first_seed + options.count)
    for regime in options.regime:
        for medium in options.medium:
            print(score(f"{regime}, {medium}", generated(regime, medium, seeds), options.errors), flush=True)


if __name__ == "__main__":
    main()
