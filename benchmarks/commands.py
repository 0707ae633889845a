"""Times the commands that no other benchmark does: `python -m benchmarks.commands DATA WORK_FOLDER`.

WORK_FOLDER is that of `benchmarks.scale`, whose old lakes it shares. See docs/speed.md.
"""

import argparse
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from timeit import repeat

from benchmarks.scale import scratch, workspace
from benchmarks.scale_inputs import old_lake
from benchmarks.scale_timing import formnlu
from formnlu_core import read
from formnlu_core.samples.files import Medium, Sample, make_sample


@cache
def _samples() -> list[tuple[str, Sample]]:
    return [
        ("a digital notice of 3 trades", make_sample(901, plain=True)),
        ("one of 10,000 trades", make_sample(902, trades=10_000)),
        ("a handwritten fax", make_sample(903, medium=Medium.HANDWRITTEN)),
    ]


def commands(data: Path, work: Path, out: Path) -> Iterator[tuple[str, list[object]]]:
    for label, sample in _samples():
        (file := out / f"notice{sample.suffix}").write_bytes(sample.data)
        yield f"extract, {label}", ["extract", file]
        yield f"explain, {label}", ["explain", file, "--out", out]
    for task in "ab":
        yield f"evaluate --task {task}", ["evaluate", "--task", task, data / "form-nlu"]
    typed = data / "gold" / "typed.jsonl", data / "form-nlu" / "val_images"
    yield "evaluate --gold, typed pages", ["evaluate", "--gold", *typed]
    for count in (20_000, 200_000):
        lake = old_lake(work, count) / "lake"
        for command in (
            "status",
            "corrections",
            "reprocess --dry-run --outdated",
            f"forget --dry-run {lake.parent}/inbox/2010",
        ):
            yield f"{command.partition(' /')[0]}, {count:,} notices", [*command.split(), "--lake", lake]
    yield "demo", ["demo", "--folder", out / "demo"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds gold/ and form-nlu/")
    parser.add_argument("work", type=Path)
    given = parser.parse_args()
    work = workspace(given.work)
    for label, sample in _samples():
        read(sample.data)
        print(f"{f'read, {label}, once warm':<64}{min(repeat(partial(read, sample.data), number=1, repeat=2)):6.2f} s")
    with scratch(work) as out:
        for label, arguments in commands(given.data, work, out):
            print(f"{label:<64}{min(formnlu(*arguments).wall for _ in range(1 if label == 'demo' else 2)):6.1f} s")


if __name__ == "__main__":
    main()
