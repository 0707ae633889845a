"""What one document may take before its worker is stopped."""

from dataclasses import dataclass

MEMORY_LIMIT = 4096  # megabytes


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: float | None = None  # in one stage
    megabytes: int = MEMORY_LIMIT

    def seconds_for(self, size: int) -> float:
        # A megabyte can be thirty faxed pages, each of which takes OCR a few seconds.
        return self.seconds or 120 * (1 + size / 1e6)
