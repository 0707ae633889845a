"""A lake of the first release holds the newer notices as `unsupported_format`."""

import hashlib

from formnlu_core.domain.records import Record, Regime, Status
from formnlu_core.lake.entries import Extraction, Lodgement, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.samples.files import make_sample
from tests.support.lakes import by_name, fill, land_and_publish, released_lake, rows


def test_reprocess_reads_what_the_first_release_set_aside(prefect, formnlu, tmp_path):
    samples = {f"{regime}.pdf": make_sample(2, regime=regime, plain=True) for regime in list(Regime)[2:]}
    source = fill(tmp_path / "in", {name: sample.data for name, sample in samples.items()})
    lake, readings = str(released_lake(tmp_path / "lake")), []
    for name, sample in samples.items():
        record = Record(file=f"{source}/{name}", status=Status.UNSUPPORTED_FORMAT, reason="it is not read")
        extraction = Extraction.of(record, hashlib.sha256(sample.data).hexdigest())
        readings.append((Source(record.file, len(sample.data), lodgement=Lodgement(2026)), extraction))
    land_and_publish(Journal(Lake.open(lake)), *readings)
    before = len(rows(lake, "notices"))

    formnlu("reprocess", "--lake", lake, "--status", "unsupported_format", "--year", "2026", "--workers", "1")

    assert {by_name(lake)[name]["status"] for name in samples} == {"ok"}
    notices = rows(lake, "notices")
    assert len(notices) == before + 2
    for sample in samples.values():
        [found] = [row for row in notices if row["regime"] == sample.notice.regime]
        assert (found["form"], found["present_pct"]) == (sample.notice.form, sample.notice.present_pct)
    assert len(rows(lake, "measures")) == len(samples["new_notice.pdf"].notice.measures)
