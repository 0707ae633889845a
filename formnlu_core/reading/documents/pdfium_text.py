"""A page's characters, from PDFium."""

from itertools import chain, compress, repeat

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats, areas
from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.content import (
    INVISIBLE_MODES,
    UNCLIPPED,
    WHITE,
    Flags,
    Frame,
    Glyphs,
    Indices,
    changes,
)
from formnlu_core.reading.documents.pdfium_calls import Handle
from formnlu_core.reading.documents.pdfium_graphics import Layer
from formnlu_core.reading.documents.words import is_space

_LINE_END_HYPHENS = (0x2, 0xFFFE)  # PDFium's marks for a hyphen that it takes to break a word
_USUAL_WIDTHS = {  # in ems
    0.25: "ijlft.,:;/'!I|",
    0.33: "r()[]-*",
    0.69: "wABCDEGHKNOPQRSUVXY&",
    0.86: "mMW%@",
}
_WIDTHS = np.array(
    [next((em for em, some in _USUAL_WIDTHS.items() if chr(code) in some), 0.55) for code in range(128)], np.float32
)
_WIDTHS[:32] = 1000  # so that a control character is always taken by itself
_GAP, _SLACK, _SQUEEZED = 0.2, 1.08, 0.65  # in ems, and two shares of a word's expected length


def read_text(text_page: Handle) -> str:
    return _utf16(text_page).tobytes().decode("utf-16-le", "ignore")


def read_glyphs(text_page: Handle, layers: list[Layer], hidden: set[int], frame: Frame) -> Glyphs:
    codes = _codes(text_page)
    spaces = is_space(codes)
    places = (~spaces).nonzero()[0]
    spaced = np.concatenate(([True], spaces))[places]
    codes = codes[places]

    owners = _owners(text_page, places, spaced)
    starts = changes(owners)
    firsts, addresses = places[starts].tolist(), owners[starts].tolist()
    objects, runs = calls.handles(addresses), starts.cumsum() - 1
    if after_space := _after_lone_spaces(layers, addresses):
        spaced[starts] |= np.fromiter(map(after_space.__contains__, addresses), np.bool_)
    matrices = calls.of_characters(calls.char_matrix, text_page, firsts, 6).reshape(-1, 3, 2)
    clips = _clips(objects, matrices, any(layer.moves_text for layer in layers))
    np.maximum(clips[:, :2], (frame.left, frame.bottom), out=clips[:, :2], dtype=np.float32)
    np.minimum(clips[:, 2:], (frame.right, frame.top), out=clips[:, 2:], dtype=np.float32)
    matrices[:, :2] *= np.fromiter(calls.ask(calls.char_size, text_page, firsts), np.float32)[:, None, None]
    modes = np.fromiter(map(calls.text_mode, objects), np.int32)
    red, green, blue, opacity = calls.integers(calls.object_fill, objects, width=4).T
    filled = modes == 0
    invisible = (modes == INVISIBLE_MODES[0]) | (modes == INVISIBLE_MODES[1]) | (filled & (opacity == 0))
    if hidden:
        invisible |= np.fromiter(map(hidden.__contains__, addresses), np.bool_)

    begins, boxes = starts | spaced, _Boxes(text_page, places)
    heads, lengths = _pieces(begins)
    head, tail = boxes.of(heads), boxes.of(heads + lengths - 1)
    own = runs[heads]
    doubtful = _may_part(codes, heads, lengths, head, tail, matrices[own, 0], clips[own])
    if doubtful.any():
        heads, lengths = _pieces(begins | doubtful.repeat(lengths))
        head, tail = boxes.of(heads), boxes.of(heads + lengths - 1)
    return Glyphs(
        codes=codes,
        lengths=lengths,
        boxes=np.concatenate((np.minimum(head[:2], tail[:2]), np.maximum(head[2:], tail[2:]))).T,
        spaced=spaced[heads],
        runs=runs[heads],
        matrices=matrices,
        clips=clips,
        invisible=invisible,
        white=filled & (red >= WHITE) & (green >= WHITE) & (blue >= WHITE),
        unmapped=np.fromiter(calls.ask(calls.char_unmapped, text_page, firsts), np.int32) == 1,
    )


class _Boxes:
    """Asks for each character's box once, and only if it is wanted. Most words need those of their two ends alone."""

    def __init__(self, text_page: Handle, places: Indices) -> None:
        self._text_page, self._places = text_page, places
        self._boxes, self._unknown = np.empty((len(places), 4), np.float32), np.ones(len(places), np.bool_)

    def of(self, characters: Indices) -> Floats:
        """A row for each side: left, bottom, right and top."""
        new = characters[self._unknown[characters]]
        self._boxes[new] = calls.of_characters(calls.char_box, self._text_page, self._places[new].tolist(), 4)
        self._unknown[new] = False
        return self._boxes.take(characters, 0).T[[0, 3, 2, 1]]


def _pieces(begins: Flags) -> tuple[Indices, Indices]:
    edges = np.concatenate((begins, [True])).nonzero()[0]
    return edges[:-1], edges[1:] - edges[:-1]


def _may_part(
    codes: NDArray[np.uint32], heads: Indices, lengths: Indices, head: Floats, tail: Floats, along: Floats, clip: Floats
) -> Flags:
    """Whether a word is too long or short for its letters, as with a gap or an overprint, or is partly clipped."""
    if not len(heads):
        return np.zeros(0, np.bool_)
    widths, (across, up) = _WIDTHS.take(codes, mode="clip"), np.abs(along.T)
    level, size = across > up, np.maximum(across, up)
    extent = np.where(level, *(np.maximum(head[2:], tail[2:]) - np.minimum(head[:2], tail[:2])))
    ends = np.where(level, *(head[2:] - head[:2] + tail[2:] - tail[:2]))
    scale = np.minimum(ends / (widths[heads] + widths[heads + lengths - 1]), 1.1 * size)
    expected = np.add.reduceat(widths, heads) * scale
    doubtful = (extent > _SLACK * expected + _GAP * size) | (extent < _SQUEEZED * expected)
    first, last, clip = (head[:2] + head[2:]) / 2, (tail[:2] + tail[2:]) / 2, clip.T
    outside = (np.minimum(first, last) < clip[:2]) | (np.maximum(first, last) > clip[2:])
    parted: Flags = (doubtful | outside[0] | outside[1]) & (lengths > 1)
    return parted


def owners_of(text_page: Handle, start: int, end: int) -> set[int]:
    """The text objects that draw a range of characters."""
    return set(calls.ask(calls.char_object, text_page, range(start, end))) - {0}


def indexed_text(text_page: Handle) -> str:
    """The text with exactly one character for each of PDFium's indices."""
    return _codes(text_page).tobytes().decode("utf-32-le", "surrogatepass")


def _utf16(text_page: Handle) -> NDArray[np.uint16]:
    count = calls.char_count(text_page)
    buffer = np.zeros(2 * count + 1, np.uint16)
    written = calls.char_text(text_page, 0, count, calls.handle(buffer.ctypes.data))
    return buffer[: max(written - 1, 0)]


def _codes(text_page: Handle) -> NDArray[np.uint32]:
    codes, count = _utf16(text_page).astype(np.uint32), calls.char_count(text_page)
    if len(codes) != count:  # the text leaves out control characters, which would put the boxes out of step
        codes = (
            np.fromiter(calls.ask(calls.char_code, text_page, range(count)), np.int64).clip(0, 0x10FFFF).astype("u4")
        )
    codes[(codes == _LINE_END_HYPHENS[0]) | (codes == _LINE_END_HYPHENS[1])] = ord("-")
    return codes


def _owners(text_page: Handle, places: Indices, spaced: Flags) -> NDArray[np.int64]:
    """Each character's text object. Objects do not interleave, so the starts of words tell nearly all."""

    def ask(chosen: Indices) -> NDArray[np.int64]:
        return np.fromiter(calls.ask(calls.char_object, text_page, chosen.tolist()), np.int64, len(chosen))

    heads, lengths = _pieces(spaced)
    first = ask(places[heads])
    owners = first.repeat(lengths)
    unsure = (changes(first[::-1])[::-1] & (lengths > 1)).nonzero()[0]
    mixed = np.zeros(len(heads), np.bool_)
    mixed[unsure] = ask(places[(heads + lengths - 1)[unsure]]) != first[unsure]
    if mixed.any():
        mixed = mixed.repeat(lengths) & ~spaced
        owners[mixed] = ask(places[mixed])
    return owners


def _after_lone_spaces(layers: list[Layer], used: list[int]) -> set[int]:
    """The text objects that follow one that is only a space, since PDFium leaves those out of the text."""
    texts = list(chain.from_iterable(layer.of_type(raw.FPDF_PAGEOBJ_TEXT) for layer in layers))
    if len(used) == len(texts):
        return set()
    unused = list(map(set(texts).difference(used).__contains__, texts))
    empty = areas(calls.gather(calls.object_bounds, calls.handles(compress(texts, unused)), width=4)) < 0.01
    return set(compress(compress(texts[1:], unused), empty.tolist()))


def _clips(objects: list[Handle], matrices: Floats, in_forms: bool) -> Floats:
    clips = np.full((len(objects), 4), UNCLIPPED, np.float32)
    own_clips = calls.handles(map(calls.object_clip, objects))
    counts = np.fromiter(map(calls.clip_path_count, own_clips), np.intp, len(objects))
    clipped = (counts > 0).nonzero()[0]
    if not len(clipped):
        return clips
    counts = counts[clipped]
    starts = counts.cumsum() - counts
    numbers = np.arange(counts.sum()) - starts.repeat(counts)
    boxes = _clip_boxes(list(map(own_clips.__getitem__, clipped.repeat(counts).tolist())), numbers.tolist())
    low, high = np.maximum.reduceat(boxes[:, :2], starts), np.minimum.reduceat(boxes[:, 2:], starts)
    if in_forms:
        # Within a form XObject the object and its clip are in the form's space, but its characters are in the page's.
        own, placed = calls.matrices(list(map(objects.__getitem__, clipped.tolist()))), matrices[clipped]
        moved = (np.abs(own - placed).reshape(-1, 6) > 1e-3).any(axis=1)
        if moved.any():
            moved[moved] = np.abs(np.linalg.det(own[moved, :2])) > 1e-9
            own, placed = own[moved], placed[moved]
            corners = np.stack((low[moved], high[moved]), axis=1) - own[:, 2:]
            corners = corners @ np.linalg.solve(own[:, :2], placed[:, :2]) + placed[:, 2:]
            low[moved], high[moved] = corners.min(axis=1), corners.max(axis=1)
    clips[clipped, :2], clips[clipped, 2:] = low, high
    return clips


def _clip_boxes(clips: list[Handle], paths: list[int]) -> Floats:
    """The box of each of these paths. Objects share paths, which are known by their first segment."""
    keys = list(map(calls.clip_segment, clips, paths, repeat(0)))
    examples = dict(zip(keys, range(len(keys)), strict=True))
    chosen = list(examples.values())
    clips, paths = list(map(clips.__getitem__, chosen)), list(map(paths.__getitem__, chosen))
    # A more intricate shape than a rectangle is no table cell, and is taken to hide nothing.
    simple = np.fromiter(map(calls.clip_segment_count, clips, paths), np.intp, len(chosen)) // 2 == 2
    opposite = map(calls.clip_segment, clips, paths, repeat(2))
    one, other = calls.gather(calls.segment_point, calls.handles(chain(examples, opposite)), width=2).reshape(2, -1, 2)
    boxes = np.empty((len(keys), 4), np.float32)
    boxes[chosen] = np.where(simple[:, None], np.hstack((np.minimum(one, other), np.maximum(one, other))), UNCLIPPED)
    return boxes.take(list(map(examples.__getitem__, keys)), 0)
