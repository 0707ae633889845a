"""Logs each network call of a worker, with the stage that its task asked for."""

import os
import sys

if "formnlu_core.ingestion.workers.process" in sys.orig_argv:
    from formnlu_core.ingestion.workers import batch
    from formnlu_core.models.cpu import CpuBackend
    from formnlu_core.reading.documents.images import ImageDocument
    from formnlu_core.reading.documents.pdf import PdfDocument

    log, stage = open(os.environ["TRACE"], "a", buffering=1), None  # noqa: PTH123, SIM115

    def received(order, state):
        global stage
        restore(order, state)
        stage = order.stage.name

    def trace(owner, method, label):
        plain = getattr(owner, method)

        def traced(self, first, *others):
            print(label or first, stage, file=log)
            return plain(self, first, *others)

        setattr(owner, method, traced)

    restore, batch.Advance.__setstate__ = batch.Advance.__setstate__, received
    trace(CpuBackend, "answer", None)
    trace(PdfDocument, "raster", "raster")
    trace(ImageDocument, "raster", "raster")
