"""Scores generated notices of each newer kind, digital and scanned.

python benchmarks/new_forms.py --first-seed 5000 --count 100
"""

import argparse
from collections import Counter
from collections.abc import Iterator

from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS, Key
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.reading.pipeline import read_document
from formnlu_core.research.scoring import agrees
from formnlu_core.samples.files import Medium, make_sample


def values_of(notice: Notice) -> dict[str, tuple[object, str]]:
    """Each value with its path, under a name that does not depend on the order of the measures."""
    values = {str(key): (getattr(notice, key), str(key)) for key in ("form", *HEADER_KEYS, *FIGURE_KEYS)}
    for holding in notice.holdings[:1]:
        values[Key.SECURITY_CLASS] = holding.security_class, f"holdings.0.{Key.SECURITY_CLASS}"
    for place, row in enumerate(notice.measures):
        values |= {f"{row.measure}.{key}": (getattr(row, key), f"measures.{place}.{key}") for key in FIGURE_KEYS}
    return values


def outcomes(wanted: Notice, found: Notice | None) -> Iterator[tuple[str, str, object, object]]:
    """A value is `right` or `wrong` if it is published or missed in silence, and else `held_right` or `held_wrong`."""
    answers, values = values_of(wanted), values_of(found) if found else {}
    guesses = {item.field: item.guess for item in found.review} if found else {}
    for name in answers | values:
        answer, (value, path) = to_plain(answers.get(name, (None,))[0]), values.get(name, (None, ""))
        is_unread = not found or ("." in name and not path and "measures" in found.unread_sections)
        value = guesses.get(path, value)
        if answer is not None or value is not None:
            outcome = "right" if agrees(name, answer, value) else "wrong"
            yield f"held_{outcome}" if is_unread or path in guesses else outcome, name, answer, value


def measure(regime: Regime, medium: Medium, seeds: range, errors: bool) -> str:
    counts: Counter[str] = Counter()
    for seed in seeds:
        sample = make_sample(seed, regime=regime, medium=medium)
        notices = read_document("sample", sample.data, ReadOptions()).notices
        judged = list(outcomes(sample.notice, notices[0] if len(notices) == 1 else None))
        counts.update(outcome for outcome, *_ in judged)
        if errors and (faults := [entry for entry in judged if entry[0] != "right"]):
            print(regime, medium, seed, len(faults), *sorted(faults, key=lambda fault: fault[0], reverse=True)[:3])
    total = counts.total()
    read, held = counts["right"] + counts["held_right"], counts["held_right"] + counts["held_wrong"]
    shares = " | ".join(f"{100 * count / total:.2f}" for count in (read, counts["wrong"], held))
    return f"| {regime} | {medium} | {len(seeds)} | {total:,} | {shares} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--count", type=int, default=100, help="notices of each kind")
    parser.add_argument("--regime", type=Regime, nargs="+", default=list(Regime)[1:])
    parser.add_argument("--medium", type=Medium, nargs="+", default=[Medium.DIGITAL, Medium.SCAN])
    parser.add_argument("--errors", action="store_true", help="list the values that are not published right")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    print("| kind | medium | notices | values | read | wrong | held |\n" + "| --- " * 7 + "|")
    for regime in options.regime:
        for medium in options.medium:
            print(measure(regime, medium, seeds, options.errors), flush=True)


if __name__ == "__main__":
    main()
