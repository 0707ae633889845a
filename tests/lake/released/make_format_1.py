"""Wrote format-1.zip. It runs only in a checkout of 0f68865, with the path of the zip as its argument.

The source and the lake lie on a MinIO of its own, so that the zip names no folder of the machine that made it.
"""

import os
import sys
import tempfile
import zipfile
from pathlib import Path

from formnlu_core.review.corrections import make_correction

from flows.ingestion import ingest
from flows.server import prefect_server
from flows.settings import Settings
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.parts import current_notices
from formnlu_core.samples.files import make_sample
from formnlu_core.samples.story import story
from formnlu_core.storage.opening import open_store
from tests.support.lakes import by_name
from tests.support.s3_server import client, find_minio, running_minio

SOURCE, LAKE = "s3://example/notices", "s3://example/lake"
MANIFEST = """file,ticker,headline,released
00.pdf,WBR,Becoming a substantial holder,2023-02-15 10:15
01.pdf,WBR,Becoming a substantial holder,2023-03-28
"""
ALIASES = "role,name,entity\nholder,Kestrel Ridge Capital Pty Ltd,Kestrel Group\n"


def night():
    ingest(SOURCE, LAKE, f"{SOURCE}/manifest.csv", Settings(workers=1))


with tempfile.TemporaryDirectory() as folder, running_minio(find_minio(), Path(folder)) as (environment, _):
    os.environ.update(environment, XDG_CACHE_HOME=folder)
    client(environment).create_bucket(Bucket="example")
    source, lake = open_store(SOURCE), open_store(LAKE)
    source.write("manifest.csv", MANIFEST.encode())
    with prefect_server():
        for seed, notice in enumerate(story()):
            source.write(f"{seed:02}.pdf", make_sample(seed, notice=notice, plain=True).data)
        source.write("copy.pdf", source.read("03.pdf"))
        night()

        journal, document_id = Journal(Lake.open(LAKE)), by_name(LAKE)["10.pdf"]["document_id"]
        [notice] = current_notices(journal, document_id)
        # Enough commits for a checkpoint and a compaction.
        for path, typed in [("present_pct", "12.5")] * 17 + [("transactions.0.quantity", "777")]:
            journal.add_corrections([make_correction(f"{document_id}-1", notice, path, typed, "kim")])
        lake.write("aliases.csv", ALIASES.encode())
        source.write("11.pdf", b"<!doctype html><title>Access denied</title>")  # that release then lost its notice
        night()

    with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
        for found in lake.list():
            archive.writestr(found.key, lake.read(found.key))
