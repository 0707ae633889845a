"""Calls PDFium for many characters or objects at once.

PDFium answers one small question a call, and a page takes thousands. Here handles are plain integers, answers are
written straight into an array, and `map` does the looping, which is several times quicker than the typed bindings.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Call = Callable[..., Any]

_TYPES = {"p": ctypes.c_void_p, "i": ctypes.c_int, "d": ctypes.c_double}

# One scratch area serves the process, as PDFium itself may only be used from one thread.
_SLOTS, _SLOT_FLOATS = 2048, 6
_scratch = (ctypes.c_float * (_SLOTS * _SLOT_FLOATS))()
_slot_pointers = [ctypes.byref(_scratch, 4 * _SLOT_FLOATS * slot) for slot in range(_SLOTS)]
_slot_values = np.ctypeslib.as_array(_scratch).reshape(_SLOTS, _SLOT_FLOATS)


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _bind(name: str, arguments: str, result: str = "i") -> Call:
    """Types are spelled a letter each: pointer, integer, double. The call keeps the GIL, which is cheaper."""
    prototype = ctypes.PYFUNCTYPE(_TYPES[result], *(_TYPES[letter] for letter in arguments))
    return prototype(address(getattr(raw, name)))


def _bind_for_characters(name: str, result: str = "i") -> Call:
    """Converting arguments is half a call's time, so these take theirs ready made: see `ask` and `ask_structures`."""
    call: Any = _bind(name, "", result)
    call.argtypes = None
    return call  # type: ignore[no-any-return]


def ask(call: Call, text_page: int, characters: Iterable[int]) -> Iterator[Any]:
    return map(call, repeat(ctypes.c_void_p.from_param(text_page)), characters)


def ask_structures(call: Call, text_page: int, characters: list[int], width: int) -> NDArray[np.float32]:
    """For calls that fill in a structure of `width` floats."""
    answers = np.empty((len(characters), width), np.float32)
    handle = repeat(ctypes.c_void_p.from_param(text_page))
    for start in range(0, len(characters), _SLOTS):
        batch = characters[start : start + _SLOTS]
        deque(map(call, handle, batch, _slot_pointers), maxlen=0)
        answers[start : start + _SLOTS] = _slot_values[: len(batch), :width]
    return answers


def matrices(objects: list[int]) -> NDArray[np.float32]:
    answers = np.zeros((len(objects), 6), np.float32)
    deque(map(object_matrix, objects, _cells(answers, answers.ctypes.data)), maxlen=0)
    return answers.reshape(-1, 3, 2)


def gather_each(call: Call, handles: list[int], *, width: int, dtype: type = np.float32) -> NDArray[Any]:
    """Make a call for each handle, whose other arguments point to one number each."""
    answers: NDArray[Any] = np.zeros((len(handles), width), dtype)
    first, step = answers.ctypes.data, answers.itemsize
    deque(map(call, handles, *(_cells(answers, first + column * step) for column in range(width))), maxlen=0)
    return answers


def children(call: Call, parent: int, count: int) -> list[int]:
    return list(map(call, repeat(parent), range(count)))


def _cells(array: NDArray[Any], start: int) -> range:
    step = array.shape[1] * array.itemsize
    return range(start, start + len(array) * step, step)


char_count = _bind("FPDFText_CountChars", "p")
char_text = _bind("FPDFText_GetText", "piip")
char_code = _bind_for_characters("FPDFText_GetUnicode")
char_box = _bind_for_characters("FPDFText_GetLooseCharBox")
char_matrix = _bind_for_characters("FPDFText_GetMatrix")
char_size = _bind_for_characters("FPDFText_GetFontSize", "d")
char_object = _bind_for_characters("FPDFText_GetTextObject", "p")
char_unmapped = _bind_for_characters("FPDFText_HasUnicodeMapError")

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
