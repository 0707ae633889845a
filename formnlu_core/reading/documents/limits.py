"""The stated limits, each well above what filers really send."""

from formnlu_core.errors import BadDocumentError

MAX_BYTES = 250_000_000
MAX_PAGES = 5_000
MAX_PIXELS = 200_000_000
OVER_MAX_PIXELS = f"over the limit of {MAX_PIXELS // 10**6} megapixels"


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise BadDocumentError(f"the file is {size / 1e6:,.0f} MB, over the limit of {MAX_BYTES // 10**6} MB")


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise BadDocumentError(f"the file has more pages than the limit of {MAX_PAGES:,}")


def check_pixels(pixels: float, number: int) -> None:
    if pixels > MAX_PIXELS:
        raise BadDocumentError(f"page {number} has {pixels / 1e6:,.0f} megapixels, {OVER_MAX_PIXELS}")
