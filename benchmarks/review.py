"""Times the review page in Chromium: from Enter to the frame that shows the next value and its crop.

python -m benchmarks.review FOLDER [--notices 20000] [--values 60]
"""

import argparse
import datetime as dt
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.analyst_market import market
from formnlu_core import read
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Record, Status
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.register.publishing import publish_register
from formnlu_core.samples.files import Medium, make_sample
from tests.review.analyst import QUIET
from tests.support.lakes import land_records

TARGET = 100  # milliseconds
GLANCE = 1  # second that the reviewer spends on a value, in which the page fetches what comes next
# Each frame, until the page is idle with another notice's crop on show. The timeout lets that frame be laid out.
STOPWATCH = """addEventListener("keydown", ({ timeStamp }) => {
    const [file, crop] = ["file", "crop"].map((id) => document.getElementById(id));
    const last = file.textContent;
    const isShown = () => file.textContent !== last && !crop.hidden && document.body.ariaBusy === "false";
    window.elapsed = new Promise(function wait(done) {
        requestAnimationFrame(() => (isShown() ? setTimeout(() => done(performance.now() - timeStamp)) : wait(done)));
    });
}, true)"""


def doubted(folder: Path, count: int) -> Iterator[Record]:
    """Files with one value held in each, so that every Enter brings another file. One in four is a fax."""
    for seed in range(count):
        is_fax = seed % 4 == 3
        sample = make_sample(
            seed, form="604", medium=Medium.FAX if is_fax else Medium.DIGITAL, trades=3 if is_fax else 40
        )
        (file := folder / f"{seed}{sample.suffix}").write_bytes(sample.data)
        record = read(file)
        for notice in record.notices:
            notice.review, notice.event_date = [], dt.date.today() - dt.timedelta(seed)  # ahead of the market's
            notice.company_name = sample.notice.company_name
            hold(notice, notice, "company_name", "faint print")
        record.status = Status.NEEDS_REVIEW
        yield record


def make_lake(lake: Path, notices: int, values: int) -> None:
    (inbox := lake.with_name(f"{lake.name}-inbox")).mkdir(parents=True, exist_ok=True)
    journal = Journal(Lake.create(lake))
    land_records(journal, [*market(notices), *doubted(inbox, values + 1)])
    publish_register(journal)


def review(url: str, values: int) -> list[float]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(url)
        page.locator("#crop").wait_for()
        page.evaluate(STOPWATCH)
        timings = []
        for _ in range(values):
            time.sleep(GLANCE)
            page.keyboard.press("Enter")
            timings.append(page.evaluate("window.elapsed"))
        return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the lake is made, and kept for the next time")
    parser.add_argument("--notices", type=int, default=20_000)
    parser.add_argument("--values", type=int, default=60)
    options = parser.parse_args()
    lake, used = options.folder / f"lake{options.notices}-{options.values}", options.folder / "reviewed"
    if not (lake / "positions").exists():
        make_lake(lake.resolve(), options.notices, options.values)
    shutil.rmtree(used, ignore_errors=True)
    shutil.copytree(lake, used)

    command = [sys.executable, "-m", "flows.cli", "review", "--lake", str(used)]
    environment = os.environ | {"XDG_STATE_HOME": str(options.folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            timings = sorted(review(re.search(r"http://\S+", server.stdout.readline())[0], options.values))
        finally:
            server.terminate()
    print(f"| notices | median | 95th percentile | slowest | within {TARGET} ms |\n| --- | --- | --- | --- | --- |")
    figures = statistics.median(timings), timings[int(0.95 * (len(timings) - 1))], timings[-1]
    within = sum(timing <= TARGET for timing in timings)
    print(f"| {options.notices:,} | {' | '.join(f'{ms:.0f} ms' for ms in figures)} | {within} of {len(timings)} |")


if __name__ == "__main__":
    main()
