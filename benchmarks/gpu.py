"""Checks and times the GPU path in under ten minutes: `python -m benchmarks.gpu DATA_FOLDER`. See docs/architecture.md.

With no GPU it gives only the processor's share of a page. `FORMNLU_GPUS=cpu` runs the rest on torch's CPU device.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from formnlu_core.domain.encoding import decode_record
from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS
from formnlu_core.domain.options import Device, ReadOptions
from formnlu_core.domain.records import Record
from formnlu_core.domain.stages import Stage
from formnlu_core.ingestion.workers.batch import Batch, in_batches
from formnlu_core.ingestion.workers.limits import Limits
from formnlu_core.ingestion.workers.pool import Pool, own_worker, usable_cores
from formnlu_core.lake.entries import Source
from formnlu_core.models.backend import Request
from formnlu_core.models.cpu import CpuBackend
from formnlu_core.models.inference import Model
from formnlu_core.models.serving import Gpu, ServedBackend, serve_gpus
from formnlu_core.reading.pipeline import FileJob
from formnlu_core.reading.scheduling import Scheduler
from formnlu_core.research.scoring import load_gold, score

SETS = {"typed": "form-nlu/val_images", "odd": "odd", "handwritten": "handwritten"}


class TimedBackend(CpuBackend):
    gathers = True  # so that the scheduler does all that it would for a GPU
    seconds = 0.0

    def answer(self, model: Model, requests: Sequence[Request]) -> list[list[Any]]:
        started = time.process_time()
        answers = super().answer(model, requests)
        self.seconds += time.process_time() - started
        return answers


def processor_share(files: Sequence[Path]) -> float:
    """Milliseconds a page outside the networks, once they are loaded."""
    for chosen in (files[:2], files):
        backend, started = TimedBackend(), time.process_time()
        scheduler = Scheduler(backend)
        for file in chosen:
            scheduler.add(FileJob(file.name, file.read_bytes(), ReadOptions(summary_only=True)))
        scheduler.finish()
    return 1000 * (time.process_time() - started - backend.seconds) / len(files)


def read(pool: Pool, workers: int, files: Sequence[Path], gpus: Sequence[Gpu]) -> list[Batch]:
    options, served = ReadOptions(device=Device.CUDA if gpus else Device.CPU, summary_only=True), cycle(gpus)

    def work(sources: Sequence[Source]) -> Batch:
        own_worker().advance(batch := Batch(sources, options, Limits(), next(served, None)))
        return batch

    return list(pool.map(work, in_batches([Source(str(file), file.stat().st_size) for file in files], workers, 128)))


def records(batches: Sequence[Batch]) -> list[Record]:
    return [decode_record(extraction.record) for batch in batches for _, extraction in batch.results()]


def published_pairs(first: Record, second: Record) -> Iterator[tuple[object, object]]:
    for key in (*HEADER_KEYS, *FIGURE_KEYS):
        one, other = (getattr(record.notices[0], key) if record.notices else None for record in (first, second))
        if one is not None or other is not None:
            yield one, other


def check_accuracy(pool: Pool, workers: int, data: Path, most: int, gpus: Sequence[Gpu]) -> None:
    pairs = []
    for name, folder in SETS.items():
        golds = load_gold(data / "gold" / f"{name}.jsonl")[:most]
        files = [data / folder / gold["file"] for gold in golds]
        both = [records(read(pool, workers, files, served)) for served in ((), gpus)]
        for label, found in zip(("CPU", "GPU"), both, strict=True):
            print(f"{name}, {label}: {score(zip(golds, found, strict=True))}", flush=True)
        pairs += [pair for two in zip(*both, strict=True) for pair in published_pairs(*two)]
    differing = [pair for pair in pairs if pair[0] != pair[1]]
    held = sum(None in pair for pair in differing)
    print(f"Of {len(pairs)} published values, {len(differing) - held} differ, and {held} are held on one device only")


def time_stages(pool: Pool, workers: int, files: Sequence[Path], gpus: Sequence[Gpu]) -> None:
    server = ServedBackend(gpus[0], Device.CUDA)
    before, started = server.statistics(), time.perf_counter()
    batches = read(pool, workers, files, gpus)
    print(f"{len(files) / (time.perf_counter() - started):.1f} first pages a second, with {workers} workers")
    for stage in Stage:
        print(
            f"  {stage.name.lower():<14}{workers * len(files) / sum(b.seconds[stage] for b in batches):9.0f} a second"
        )
    for model, after in server.statistics().items():
        calls, inputs, seconds = (after[name] - before[model][name] for name in ("calls", "inputs", "seconds"))
        print(f"  {model:<14}{inputs / max(calls, 1):9.0f} inputs a call, {seconds:.1f} s on the first GPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds gold/, form-nlu/, odd/ and handwritten/")
    parser.add_argument("--workers", type=int, default=usable_cores())
    parser.add_argument("--pages", type=int, help="to time (default: 512 for each worker)")
    parser.add_argument("--most", type=int, default=100, help="pages of each set whose accuracy is checked")
    given = parser.parse_args()
    for name, folder in SETS.items():
        share = processor_share(sorted((given.data / folder).iterdir())[: min(given.most, 25)])
        print(f"{name}: {share:.1f} ms a page outside the networks", flush=True)
    with serve_gpus(Device.AUTO) as gpus, Pool(given.workers) as pool:
        if not gpus.served:
            print(gpus.warning or "There is no GPU.")
            return
        check_accuracy(pool, given.workers, given.data, given.most, gpus.served)
        pages = cycle(sorted((given.data / SETS["typed"]).iterdir()))
        time_stages(pool, given.workers, list(islice(pages, given.pages or 512 * given.workers)), gpus.served)


if __name__ == "__main__":
    main()
