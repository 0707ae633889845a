"""A page's characters, from PDFium."""

from itertools import compress, pairwise, repeat

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from formnlu_core.documents import pdfium_calls as calls
from formnlu_core.documents.content import INVISIBLE_MODES, UNCLIPPED, WHITE, Glyphs, Indices, move_boxes
from formnlu_core.documents.pdfium_graphics import Layer
from formnlu_core.documents.words import is_space
from formnlu_core.geometry import Floats, areas

_LINE_END_HYPHENS = (0x2, 0xFFFE)  # PDFium's marks for a hyphen that it takes to break a word
_MAX_CLIP_SEGMENTS = 16  # a more intricate shape is no table cell


def read_text(text_page: int) -> str:
    return _utf16(text_page).tobytes().decode("utf-16-le", "ignore")


def read_glyphs(text_page: int, layers: list[Layer]) -> Glyphs:
    codes = _codes(text_page)
    spaces = is_space(codes)
    places = np.flatnonzero(~spaces)
    spaced = np.concatenate(([True], spaces))[places]
    boxes = calls.gather(calls.char_box, len(places), repeat(text_page), places.tolist(), width=4)

    owners = _owners(text_page, places, spaced)
    starts = np.diff(owners, prepend=-1) != 0
    firsts, objects = places[starts].tolist(), owners[starts].tolist()
    if after_space := _after_lone_spaces(layers, objects):
        spaced[starts] |= np.fromiter(map(after_space.__contains__, objects), np.bool_)
    matrices = calls.gather(calls.char_matrix, len(firsts), repeat(text_page), firsts, width=6).reshape(-1, 3, 2)
    clips = _clips(objects, matrices)
    matrices[:, :2] *= np.fromiter(map(calls.char_size, repeat(text_page), firsts), np.float32)[:, None, None]
    modes = np.fromiter(map(calls.text_mode, objects), np.int32)
    colours = calls.gather_each(calls.object_fill, objects, width=4, dtype=np.uint32)
    filled = modes == 0
    return Glyphs(
        codes=codes[places],
        boxes=boxes[:, (0, 3, 2, 1)],
        spaced=spaced,
        runs=starts.cumsum() - 1,
        matrices=matrices,
        clips=clips,
        invisible=(modes == INVISIBLE_MODES[0]) | (modes == INVISIBLE_MODES[1]) | (filled & (colours[:, 3] == 0)),
        white=filled & (colours[:, :3].min(axis=1) >= WHITE),
        unmapped=np.fromiter(map(calls.char_unmapped, repeat(text_page), firsts), np.int32) == 1,
    )


def owners_of(text_page: int, start: int, end: int) -> set[int]:
    """The text objects that draw a range of characters."""
    return set(map(calls.char_object, repeat(text_page), range(start, end))) - {None}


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
        codes = np.array(calls.children(calls.char_code, text_page, count), np.int64).clip(0, 0x10FFFF).astype("u4")
    codes[(codes == _LINE_END_HYPHENS[0]) | (codes == _LINE_END_HYPHENS[1])] = ord("-")
    return codes


def _owners(text_page: int, places: Indices, spaced: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Each character's text object. Most words have one, so only their ends need asking about."""

    def ask(chosen: Indices) -> NDArray[np.int64]:
        return np.array([owner or 0 for owner in map(calls.char_object, repeat(text_page), chosen.tolist())], np.int64)

    word = spaced.cumsum() - 1
    first, last = ask(places[spaced]), ask(places[np.roll(spaced, -1)])
    owners, mixed = first[word], (first != last)[word]
    owners[mixed] = ask(places[mixed])
    return owners


def _after_lone_spaces(layers: list[Layer], objects: list[int]) -> set[int]:
    """The text objects that follow one that is only a space, since PDFium leaves those out of the text."""
    used, following = set(objects), set()
    for layer in layers:
        pairs = [pair for pair in pairwise(layer.of_type(raw.FPDF_PAGEOBJ_TEXT)) if pair[0] not in used]
        if pairs:
            empty = areas(calls.gather_each(calls.object_bounds, [unused for unused, _ in pairs], width=4)) < 0.01
            following.update(after for _, after in compress(pairs, empty.tolist()))
    return following


def _clips(objects: list[int], matrices: Floats) -> Floats:
    clips = np.tile(np.array(UNCLIPPED, np.float32), (len(objects), 1))
    handles = list(map(calls.object_clip, objects))
    known: dict[int, tuple[float, ...]] = {}  # by first segment, since objects share their paths
    clipped, boxes = [], []
    for run, count in enumerate(map(calls.clip_path_count, handles)):
        if count > 0:
            lefts, bottoms, rights, tops = zip(*(_clip_box(handles[run], i, known) for i in range(count)), strict=True)
            clipped.append(run)
            boxes.append((max(lefts), max(bottoms), min(rights), min(tops)))
    if not clipped:
        return clips
    clips[clipped] = boxes
    # Within a form XObject the object and its clip are in the form's space, but its characters are in the page's.
    own = calls.gather(calls.object_matrix, len(clipped), [objects[run] for run in clipped], width=6).reshape(-1, 3, 2)
    for index in np.flatnonzero(np.abs(own - matrices[clipped]).max(axis=(1, 2)) > 1e-3).tolist():
        (a, b), (c, d), origin = own[index].tolist()
        if determinant := a * d - b * c:
            run = clipped[index]
            linear = np.array(((d, -b), (-c, a))) @ matrices[run, :2] / determinant
            clips[run] = move_boxes(clips[run : run + 1], np.vstack((linear, matrices[run, 2] - origin @ linear)))
    return clips


def _clip_box(clip: int, path: int, known: dict[int, tuple[float, ...]]) -> tuple[float, ...]:
    key = calls.clip_segment(clip, path, 0)
    if key not in known:
        count = calls.clip_segment_count(clip, path)
        if 0 < count <= _MAX_CLIP_SEGMENTS:
            segments = [calls.clip_segment(clip, path, index) for index in range(count)]
            xs, ys = calls.gather_each(calls.segment_point, segments, width=2).T.tolist()
            known[key] = min(xs), min(ys), max(xs), max(ys)
        else:
            known[key] = UNCLIPPED
    return known[key]
