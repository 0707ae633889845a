"""Calls PDFium for many characters or objects at once.

PDFium answers one small question a call, and a page takes thousands. Here handles are plain integers, answers are
written straight into an array, and `map` does the looping, which is several times quicker than the typed bindings.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Call = Callable[..., Any]

_TYPES = {"p": ctypes.c_void_p, "i": ctypes.c_int, "d": ctypes.c_double}


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _bind(name: str, arguments: str, result: str = "i") -> Call:
    """Types are spelled a letter each: pointer, integer, double. The call keeps the GIL, which is cheaper."""
    prototype = ctypes.PYFUNCTYPE(_TYPES[result], *(_TYPES[letter] for letter in arguments))
    return prototype(address(getattr(raw, name)))


def gather(call: Call, count: int, *arguments: Iterable[int], width: int, dtype: type = np.float32) -> NDArray[Any]:
    """Make `count` calls whose last argument points to a structure of `width` numbers."""
    answers: NDArray[Any] = np.zeros((count, width), dtype)
    deque(map(call, *arguments, _cells(answers, 0)), maxlen=0)
    return answers


def gather_each(call: Call, handles: list[int], *, width: int, dtype: type = np.float32) -> NDArray[Any]:
    """Make a call for each handle, whose other arguments point to one number each."""
    answers: NDArray[Any] = np.zeros((len(handles), width), dtype)
    deque(map(call, handles, *(_cells(answers, column) for column in range(width))), maxlen=0)
    return answers


def children(call: Call, parent: int, count: int) -> list[int]:
    return list(map(call, repeat(parent), range(count)))


def _cells(array: NDArray[Any], column: int) -> range:
    start, step = array.ctypes.data + column * array.itemsize, array.shape[1] * array.itemsize
    return range(start, start + len(array) * step, step)


char_count = _bind("FPDFText_CountChars", "p")
char_text = _bind("FPDFText_GetText", "piip")
char_code = _bind("FPDFText_GetUnicode", "pi")
char_box = _bind("FPDFText_GetLooseCharBox", "pip")
char_matrix = _bind("FPDFText_GetMatrix", "pip")
char_size = _bind("FPDFText_GetFontSize", "pi", "d")
char_object = _bind("FPDFText_GetTextObject", "pi", "p")
char_unmapped = _bind("FPDFText_HasUnicodeMapError", "pi")

page_object_count = _bind("FPDFPage_CountObjects", "p")
page_object = _bind("FPDFPage_GetObject", "pi", "p")
form_object_count = _bind("FPDFFormObj_CountObjects", "p")
form_object = _bind("FPDFFormObj_GetObject", "pi", "p")
object_type = _bind("FPDFPageObj_GetType", "p")
object_bounds = _bind("FPDFPageObj_GetBounds", "ppppp")
object_matrix = _bind("FPDFPageObj_GetMatrix", "pp")
object_fill = _bind("FPDFPageObj_GetFillColor", "ppppp")
object_clip = _bind("FPDFPageObj_GetClipPath", "p", "p")
set_object_active = _bind("FPDFPageObj_SetIsActive", "pi")
text_mode = _bind("FPDFTextObj_GetTextRenderMode", "p")
image_size = _bind("FPDFImageObj_GetImagePixelSize", "ppp")

clip_path_count = _bind("FPDFClipPath_CountPaths", "p")
clip_segment_count = _bind("FPDFClipPath_CountPathSegments", "pi")
clip_segment = _bind("FPDFClipPath_GetPathSegment", "pii", "p")
path_mode = _bind("FPDFPath_GetDrawMode", "ppp")
path_segment_count = _bind("FPDFPath_CountSegments", "p")
path_segment = _bind("FPDFPath_GetPathSegment", "pi", "p")
segment_type = _bind("FPDFPathSegment_GetType", "p")
segment_point = _bind("FPDFPathSegment_GetPoint", "ppp")
