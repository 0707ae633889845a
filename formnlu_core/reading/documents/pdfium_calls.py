"""Calls PDFium for many characters or objects at once.

PDFium answers one small question a call, and a page takes thousands. Converting arguments is half a call's time, so
these take theirs ready made: a `Handle`, or a small integer. Answers are written straight into an array, and `map` does
the looping, which is several times quicker than the typed bindings.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Call = Callable[..., Any]
Handle = Any  # never a plain integer, which would be cut to 32 bits
handle: Callable[[int | None], Handle] = ctypes.c_void_p.from_param

# One scratch area serves the process, as PDFium itself may only be used from one thread.
_SLOTS, _SLOT_NUMBERS = 1024, 6
_scratch = (ctypes.c_float * (_SLOTS * _SLOT_NUMBERS))()
_pointers = [[ctypes.byref(_scratch, 4 * (_SLOT_NUMBERS * slot + n)) for slot in range(_SLOTS)] for n in range(4)]
_values = np.ctypeslib.as_array(_scratch).reshape(_SLOTS, _SLOT_NUMBERS)


def handle_of(pointer: Any) -> Handle:
    return handle(ctypes.cast(pointer, ctypes.c_void_p).value)


def handles(addresses: Iterable[int | None]) -> list[Handle]:
    return list(map(handle, addresses))


def _bind(name: str, result: type | None = ctypes.c_int) -> Call:
    """The call keeps the GIL, which is cheaper."""
    call: Any = ctypes.PYFUNCTYPE(result)(ctypes.cast(getattr(raw, name), ctypes.c_void_p).value or 0)
    call.argtypes = None
    return call  # type: ignore[no-any-return]


def ask(call: Call, parent: Handle, indices: Iterable[int]) -> Iterator[Any]:
    """About each of a text page's characters, or of an object's parts."""
    return map(call, repeat(parent), indices)


def gather(call: Call, *arguments: Sequence[Any], width: int, whole: bool = False) -> NDArray[np.float32]:
    """For calls that write `width` numbers, through a pointer each or into one `whole` structure: a row of each."""
    count, pointers = len(arguments[-1]), _pointers[: 1 if whole else width]
    numbers = np.empty((width, count), np.float32)
    for start in range(0, count, _SLOTS):
        written = _values[: count - start]
        written.fill(0)  # a call that fails writes nothing
        deque(map(call, *[column[start : start + _SLOTS] for column in arguments], *pointers), maxlen=0)
        numbers[:, start : start + _SLOTS] = written[:, :width].T
    return numbers


def integers(call: Call, objects: Sequence[Handle], *, width: int) -> NDArray[np.int32]:
    return gather(call, objects, width=width).view(np.int32)


def matrices(objects: Sequence[Handle]) -> NDArray[np.float32]:
    return gather(object_matrix, objects, width=6, whole=True).reshape(3, 2, -1)


char_count = _bind("FPDFText_CountChars")
char_text = _bind("FPDFText_GetText")
char_code = _bind("FPDFText_GetUnicode")
char_box = _bind("FPDFText_GetLooseCharBox", None)
char_matrix = _bind("FPDFText_GetMatrix", None)
char_size = _bind("FPDFText_GetFontSize", ctypes.c_double)
char_object = _bind("FPDFText_GetTextObject", ctypes.c_size_t)
char_unmapped = _bind("FPDFText_HasUnicodeMapError")

page_object_count = _bind("FPDFPage_CountObjects")
page_object = _bind("FPDFPage_GetObject", ctypes.c_size_t)
form_object_count = _bind("FPDFFormObj_CountObjects")
form_object = _bind("FPDFFormObj_GetObject", ctypes.c_size_t)
object_type = _bind("FPDFPageObj_GetType")
object_bounds = _bind("FPDFPageObj_GetBounds", None)
object_matrix = _bind("FPDFPageObj_GetMatrix", None)
object_fill = _bind("FPDFPageObj_GetFillColor", None)
object_clip = _bind("FPDFPageObj_GetClipPath", ctypes.c_size_t)
set_object_active = _bind("FPDFPageObj_SetIsActive")
text_mode = _bind("FPDFTextObj_GetTextRenderMode")
image_size = _bind("FPDFImageObj_GetImagePixelSize", None)

clip_path_count = _bind("FPDFClipPath_CountPaths")
clip_segment_count = _bind("FPDFClipPath_CountPathSegments")
clip_segment = _bind("FPDFClipPath_GetPathSegment", ctypes.c_size_t)
path_mode = _bind("FPDFPath_GetDrawMode", None)
path_segment_count = _bind("FPDFPath_CountSegments")
path_segment = _bind("FPDFPath_GetPathSegment", ctypes.c_size_t)
segment_type = _bind("FPDFPathSegment_GetType")
segment_point = _bind("FPDFPathSegment_GetPoint", None)
