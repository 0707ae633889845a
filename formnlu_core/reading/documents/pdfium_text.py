"""A page's characters, from PDFium."""

from collections.abc import Sequence
from itertools import compress, pairwise, repeat

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats, areas
from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.content import INVISIBLE_MODES, UNCLIPPED, WHITE, Glyphs, Indices, changes
from formnlu_core.reading.documents.pdfium_graphics import Layer
from formnlu_core.reading.documents.words import is_space

_LINE_END_HYPHENS = (0x2, 0xFFFE)  # PDFium's marks for a hyphen that it takes to break a word


def read_text(text_page: int) -> str:
    return _utf16(text_page).tobytes().decode("utf-16-le", "ignore")


def read_glyphs(text_page: int, layers: list[Layer], hidden: set[int]) -> Glyphs:
    codes = _codes(text_page)
    spaces = is_space(codes)
    places = np.flatnonzero(~spaces)
    spaced = np.concatenate(([True], spaces))[places]
    boxes = calls.ask_structures(calls.char_box, text_page, places.tolist(), 4)

    owners = _owners(text_page, places, spaced)
    starts = changes(owners)
    firsts, objects = places[starts].tolist(), owners[starts].tolist()
    if after_space := _after_lone_spaces(layers, objects):
        spaced[starts] |= np.fromiter(map(after_space.__contains__, objects), np.bool_)
    matrices = calls.ask_structures(calls.char_matrix, text_page, firsts, 6).reshape(-1, 3, 2)
    clips = _clips(objects, matrices)
    matrices[:, :2] *= np.fromiter(calls.ask(calls.char_size, text_page, firsts), np.float32)[:, None, None]
    modes = np.fromiter(map(calls.text_mode, objects), np.int32)
    colours = calls.gather_each(calls.object_fill, objects, width=4, dtype=np.uint32)
    filled = modes == 0
    invisible = (modes == INVISIBLE_MODES[0]) | (modes == INVISIBLE_MODES[1]) | (filled & (colours[:, 3] == 0))
    if hidden:
        invisible |= np.fromiter(map(hidden.__contains__, objects), np.bool_)
    return Glyphs(
        codes=codes[places],
        boxes=boxes[:, (0, 3, 2, 1)],
        spaced=spaced,
        runs=starts.cumsum() - 1,
        matrices=matrices,
        clips=clips,
        invisible=invisible,
        white=filled & (colours[:, :3].min(axis=1) >= WHITE),
        unmapped=np.fromiter(calls.ask(calls.char_unmapped, text_page, firsts), np.int32) == 1,
    )


def owners_of(text_page: int, start: int, end: int) -> set[int]:
    """The text objects that draw a range of characters."""
    return set(calls.ask(calls.char_object, text_page, range(start, end))) - {None}


def indexed_text(text_page: int) -> str:
    """The text with exactly one character for each of PDFium's indices."""
    return _codes(text_page).tobytes().decode("utf-32-le", "surrogatepass")


def _utf16(text_page: int) -> NDArray[np.uint16]:
    count = calls.char_count(text_page)
    buffer = np.zeros(2 * count + 1, np.uint16)
    written = calls.char_text(text_page, 0, count, buffer.ctypes.data)
    return buffer[: max(written - 1, 0)]


def _codes(text_page: int) -> NDArray[np.uint32]:
    codes, count = _utf16(text_page).astype(np.uint32), calls.char_count(text_page)
    if len(codes) != count:  # the text leaves out control characters, which would put the boxes out of step
        codes = (
            np.fromiter(calls.ask(calls.char_code, text_page, range(count)), np.int64).clip(0, 0x10FFFF).astype("u4")
        )
    codes[(codes == _LINE_END_HYPHENS[0]) | (codes == _LINE_END_HYPHENS[1])] = ord("-")
    return codes


def _owners(text_page: int, places: Indices, spaced: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Each character's text object. Most words have one, so only their ends need asking about."""

    def ask(chosen: Indices) -> NDArray[np.int64]:
        return np.array([owner or 0 for owner in calls.ask(calls.char_object, text_page, chosen.tolist())], np.int64)

    word = spaced.cumsum() - 1
    first, last = ask(places[spaced]), ask(places[np.append(spaced[1:], spaced[:1])])
    owners: NDArray[np.int64] = first[word]
    mixed = (first != last)[word]
    owners[mixed] = ask(places[mixed])
    return owners


def _after_lone_spaces(layers: list[Layer], objects: list[int]) -> set[int]:
    """The text objects that follow one that is only a space, since PDFium leaves those out of the text."""
    if len(objects) == sum(len(layer.of_type(raw.FPDF_PAGEOBJ_TEXT)) for layer in layers):
        return set()
    used = set(objects)
    following: set[int] = set()
    for layer in layers:
        pairs = [pair for pair in pairwise(layer.of_type(raw.FPDF_PAGEOBJ_TEXT)) if pair[0] not in used]
        if pairs:
            empty = areas(calls.gather_each(calls.object_bounds, [unused for unused, _ in pairs], width=4)) < 0.01
            following.update(after for _, after in compress(pairs, empty.tolist()))
    return following


def _clips(objects: list[int], matrices: Floats) -> Floats:
    clips = np.full((len(objects), 4), UNCLIPPED, np.float32)
    handles = list(map(calls.object_clip, objects))
    paths = [
        (run, handle, path)
        for run, (handle, count) in enumerate(zip(handles, map(calls.clip_path_count, handles), strict=True))
        if count > 0
        for path in range(count)
    ]
    if not paths:
        return clips
    runs, owners, numbers = zip(*paths, strict=True)
    boxes, (clipped, starts) = _clip_boxes(owners, numbers), np.unique(runs, return_index=True)
    low, high = np.maximum.reduceat(boxes[:, :2], starts), np.minimum.reduceat(boxes[:, 2:], starts)

    # Within a form XObject the object and its clip are in the form's space, but its characters are in the page's.
    own, placed = calls.matrices([objects[run] for run in clipped.tolist()]), matrices[clipped]
    moved = (np.abs(own - placed).max(axis=(1, 2)) > 1e-3) & (np.abs(np.linalg.det(own[:, :2])) > 1e-9)
    if moved.any():
        own, placed = own[moved], placed[moved]
        corners = np.stack((low[moved], high[moved]), axis=1) - own[:, 2:]
        corners = corners @ np.linalg.solve(own[:, :2], placed[:, :2]) + placed[:, 2:]
        low[moved], high[moved] = corners.min(axis=1), corners.max(axis=1)
    clips[clipped] = np.hstack((low, high))
    return clips


def _clip_boxes(clips: Sequence[int], paths: Sequence[int]) -> Floats:
    """The box of each of these paths. Objects share paths, which are known by their first segment."""
    keys = [key or 0 for key in map(calls.clip_segment, clips, paths, repeat(0))]
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    distinct = [(clips[index], paths[index]) for index in firsts.tolist()]
    # A more intricate shape than a rectangle is no table cell, and is taken to hide nothing.
    simple = [calls.clip_segment_count(*path) in (4, 5) for path in distinct]
    segments = [calls.clip_segment(*path, corner) for path in compress(distinct, simple) for corner in range(4)]
    corners = calls.gather_each(calls.segment_point, segments, width=2).reshape(-1, 4, 2)
    boxes = np.full((len(distinct), 4), UNCLIPPED, np.float32)
    boxes[simple] = np.hstack((corners.min(axis=1), corners.max(axis=1)))
    return boxes[inverse]
