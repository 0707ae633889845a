"""How a run reads, as opposed to what. These are Prefect parameters, so none may hold a secret."""

import os
from dataclasses import dataclass

from formnlu_core.domain.options import Device, Reader, ReadOptions
from formnlu_core.ingestion.workers.limits import MEMORY_LIMIT, Limits


@dataclass(frozen=True)
class Settings:
    workers: int | None = None  # None for every usable core
    device: Device = Device.AUTO
    reader: Reader = Reader.PDFIUM
    summary_only: bool = False
    time_limit: float | None = None
    memory_limit: int = MEMORY_LIMIT
    ray: str | None = None

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(self.reader, self.device, self.summary_only)

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit)

    def check_device(self) -> None:
        """Refuse a GPU, or a library for the chosen weights, that this machine lacks, before any work starts."""
        if "FORMNLU_WEIGHTS" in os.environ and not self.ray:
            from formnlu_core.models.plugins import PAPER_LAYOUT, PAPER_POINTER, paper_checkpoint

            for name in (PAPER_LAYOUT, PAPER_POINTER):
                paper_checkpoint(name)
        if self.device is Device.CUDA and not self.ray:
            from formnlu_core.models.devices import may_use_gpu, torch_devices

            # Importing torch is dear. Where a GPU is likely, that and the refusal are left to its server.
            if not may_use_gpu(Device.AUTO):
                torch_devices()


DEFAULT_SETTINGS = Settings()
