"""Scans PDFs to one bit at 200 dpi, and scores each scan's trades against the PDF's own reading.

    python -m benchmarks.trades PDF_OR_FOLDER...

See docs/tables.md.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from formnlu_core import read
from formnlu_core.domain.records import Carrier, Notice
from formnlu_core.research.scoring import trade_cells, trade_outcomes
from formnlu_core.samples.faxing import scanned_copy

OUTCOMES = ("right", "partial", "wrong", "missed")
FIGURES = ("right", "wrong", "lost")


def judge(pdf: bytes, threshold: int, pages: int | None) -> tuple[Counter[str], float] | None:
    """The scan's outcomes, and the processor seconds of reading it. None if the PDF has no trades in a text layer."""
    digital = read(pdf)
    rows = digital.notices[0].transactions if digital.notices and digital.carrier is not Carrier.SCANNED else []
    trades = [trade_cells(row) for row in rows if row.quantity and (not pages or (row.page or 0) <= pages)]
    if not trades:
        return None
    scan = scanned_copy(pdf, threshold, pages)
    start = time.process_time()
    notice = next(iter(read(scan).notices), Notice(form=""))
    return trade_outcomes(trades, notice), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--threshold", type=int, default=150, help="grey darker than this, from 0 to 255, becomes ink")
    parser.add_argument("--pages", type=int, help="scan only so many pages of each file")
    options = parser.parse_args()
    files = [file for path in options.paths for file in (sorted(path.glob("*.pdf")) if path.is_dir() else [path])]
    totals: Counter[str] = Counter()
    shares: dict[str, list[float]] = defaultdict(list)
    for file in files:
        if judged := judge(file.read_bytes(), options.threshold, options.pages):
            outcomes, seconds = judged
            totals += outcomes
            for name in FIGURES:
                shares[name].append(100 * outcomes[name] / sum(outcomes[one] for one in OUTCOMES))
            print(file.name, dict(+outcomes), f"{seconds:.1f} s", flush=True)
    if not shares:
        parser.error("no PDF there has trades in a text layer; subfolders are not searched")
    means = (f"trades_{name} {fmean(own):.2f}" for name, own in shares.items())
    trades = sum(totals[name] for name in OUTCOMES)
    print(
        f"notices {len(shares['right'])}", f"trades {trades}", *means, f"wrong_signs {totals['wrong_sign']}", sep="  "
    )


if __name__ == "__main__":
    main()
