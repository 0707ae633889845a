from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS
from formnlu_core.domain.options import ReadOptions
from formnlu_core.reading.pipeline import read_document
from formnlu_core.research.scoring import agrees


def read(data, **options):
    return read_document("notice", data, ReadOptions(**options))


def mistakes(wanted, found):
    """The header values and overall figures that were published wrong, and those that were held."""
    held = {item.field for item in found.review} & {*HEADER_KEYS, *FIGURE_KEYS}
    values = (
        (key, getattr(wanted, key), getattr(found, key)) for key in (*HEADER_KEYS, *FIGURE_KEYS) if key not in held
    )
    return [(key, want, got) for key, want, got in values if want != got and not agrees(key, want, got)], sorted(held)
