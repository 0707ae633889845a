"""Pages' characters, from PDFium."""

import re
from collections.abc import Sequence
from itertools import accumulate, chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.content import (
    INVISIBLE_MODES,
    WHITE,
    Flags,
    Frame,
    Glyphs,
    Indices,
    Sides,
    changes,
    spans,
)
from formnlu_core.reading.documents.pdfium_calls import Call, Handle
from formnlu_core.reading.documents.pdfium_objects import Objects
from formnlu_core.reading.documents.words import is_space

_LINE_END_HYPHENS = (0x2, 0xFFFE)  # PDFium's marks for a hyphen that it takes to break a word
_USUAL_WIDTHS = {  # in ems, midway among Arial, Calibri and Times
    0.25: "ijl.,:;'!I|",
    0.32: "ftr/()[]-",
    0.43: "sczJ*",
    0.49: "aekvxy",
    0.57: "EFLPSTYZ",
    0.63: "ABCKRVX",
    0.70: "wDGHNOQU&",
    0.86: "mMW%@",
}
_WIDTHS = np.array(
    [next((em for em, some in _USUAL_WIDTHS.items() if chr(code) in some), 0.53) for code in range(128)], np.float32
)
_WIDTHS[:32] = 1000  # so that a control character is always taken by itself
_GAP, _SLACK, _SQUEEZED = 0.2, 1.08, 0.65  # in ems, and two shares of a word's expected length
_UNCLIPPED: Sides = np.array([-1e6, -1e6, 1e6, 1e6], np.float32)[:, None]
_PAGE_BREAK = np.array([ord("\f")], np.uint32)


class TextPage:
    def __init__(self, handle: Handle) -> None:
        self.handle, self.count = handle, calls.char_count(handle)
        buffer = np.zeros(2 * self.count + 1, np.uint16)
        written = calls.char_text(handle, 0, self.count, calls.handle(buffer.ctypes.data))
        self._utf16 = buffer[: max(written - 1, 0)]

    def text(self) -> str:
        return self._utf16.tobytes().decode("utf-16-le", "ignore")

    def codes(self) -> NDArray[Any]:
        """Exactly one for each of PDFium's indices. The text leaves out control characters."""
        if len(self._utf16) == self.count:
            return self._utf16
        codes = np.fromiter(calls.ask(calls.char_code, self.handle, range(self.count)), np.int64)
        return codes.clip(0, 0x10FFFF).astype(np.uint32)

    def owners_of(self, pattern: re.Pattern[str]) -> list[int]:
        """The addresses of the text objects that draw what matches."""
        matches = pattern.finditer(self.codes().astype(np.uint32).tobytes().decode("utf-32-le", "surrogatepass"))
        places = chain.from_iterable(range(*match.span()) for match in matches)
        return list(set(calls.ask(calls.char_object, self.handle, places)) - {0})


class _Characters:
    """Those of several pages that are not spaces."""

    def __init__(self, pages: Sequence[TextPage]) -> None:
        codes = np.concatenate([part for page in pages for part in (_PAGE_BREAK, page.codes())])
        spaces = is_space(codes)
        self._places = (~spaces).nonzero()[0]
        self.codes, self.spaced = codes[self._places], spaces[self._places - 1]
        self._all = codes
        self.codes[(self.codes == _LINE_END_HYPHENS[0]) | (self.codes == _LINE_END_HYPHENS[1])] = ord("-")
        self._handles = np.fromiter((page.handle for page in pages), object)
        self._starts = np.array([*accumulate((page.count + 1 for page in pages), initial=1)])

    def follow_bare_breaks(self, chosen: Indices) -> Flags:
        """Whether only PDFium's own line break parts each from the character before."""
        before = self._places[chosen]
        bare: Flags = (self._all[before - 1] == ord("\n")) & (self._places[chosen - 1] == before - 3)
        return bare

    def pages(self, chosen: Indices) -> Indices:
        return self._starts[1:].searchsorted(self._places[chosen], "right")

    def arguments(self, chosen: Indices) -> tuple[list[Handle], list[int]]:
        """What PDFium knows each by."""
        pages = self.pages(chosen)
        return self._handles[pages].tolist(), (self._places[chosen] - self._starts[pages]).tolist()

    def ask(self, call: Call, chosen: Indices) -> Indices:
        return np.fromiter(map(call, *self.arguments(chosen)), np.intp, len(chosen))

    def boxes(self, chosen: Indices) -> Sides:
        return calls.gather(calls.char_box, *self.arguments(chosen), width=4, whole=True).take((0, 3, 2, 1), 0)


def read_glyphs(pages: Sequence[TextPage], objects: Objects, hidden: Flags, frames: Sequence[Frame]) -> Glyphs:
    """`hidden` marks the objects that are painted over."""
    characters = _Characters(pages)
    codes, spaced, owners = characters.codes, characters.spaced, _owners(characters)
    starts = changes(owners)
    firsts = starts.nonzero()[0]
    drawers, on_page, arguments = (
        objects.places(owners[firsts].tolist()),
        characters.pages(firsts),
        characters.arguments(firsts),
    )
    handles = objects.handles(drawers)
    # Where it takes a page's lines to run downward, PDFium breaks the line after every object, even within a word.
    if len(unspaced := (~spaced[firsts] | characters.follow_bare_breaks(firsts)).nonzero()[0]):
        spaced[firsts[unspaced]] = _follow_spaces(objects, drawers[unspaced], drawers[unspaced - 1])

    matrices = calls.gather(calls.char_matrix, *arguments, width=6, whole=True).reshape(3, 2, -1)
    matrices[:2] *= np.fromiter(map(calls.char_size, *arguments), np.float32, len(firsts))
    clips, paper = _clips(objects, drawers), np.array([frame[:4] for frame in frames], np.float32).T.take(on_page, 1)
    np.maximum(clips[:2], paper[:2], out=clips[:2])
    np.minimum(clips[2:], paper[2:], out=clips[2:])
    modes = np.fromiter(map(calls.text_mode, handles), np.int32, len(firsts))
    colours, filled = calls.integers(calls.object_fill, handles, width=4), modes == 0
    invisible = (modes == INVISIBLE_MODES[0]) | (modes == INVISIBLE_MODES[1]) | (filled & (colours[3] == 0))

    # Most words need only the boxes of their two ends.
    heads, lengths = spans(starts | spaced)
    runs, several = starts[heads].cumsum() - 1, (lengths > 1).nonzero()[0]
    boxes = characters.boxes(np.concatenate((heads, (heads + lengths - 1)[several])))
    boxes, tail = boxes[:, : len(heads)], boxes[:, len(heads) :]
    head, own = boxes.take(several, 1), runs[several]
    whole = np.concatenate((np.minimum(head[:2], tail[:2]), np.maximum(head[2:], tail[2:])))
    boxes[:, several] = whole
    if len(several):
        doubtful = several[_may_part(codes, heads, lengths, head, tail, matrices[0].take(own, 1), clips.take(own, 1))]
        if len(doubtful):
            parts = np.ones(len(heads), np.intp)
            parts[doubtful] = lengths[doubtful]
            single, boxes, runs = (parts > 1).repeat(parts), boxes.repeat(parts, 1), runs.repeat(parts)
            heads, lengths = spans(starts | spaced | (parts > 1).repeat(lengths))
            boxes[:, single] = characters.boxes(heads[single])
    return Glyphs(
        codes=codes,
        lengths=lengths,
        boxes=boxes,
        spaced=spaced[heads],
        runs=runs,
        pages=on_page,
        matrices=matrices,
        clips=clips,
        invisible=invisible | hidden[drawers],
        white=filled & (colours[:3].min(axis=0) >= WHITE),
        unmapped=np.fromiter(map(calls.char_unmapped, *arguments), np.int32, len(firsts)) == 1,
    )


def _may_part(
    codes: NDArray[np.uint32], heads: Indices, lengths: Indices, head: Sides, tail: Sides, along: Floats, clip: Sides
) -> Flags:
    """Whether a word is too long or short for its letters, as with a gap or an overprint, or is partly clipped."""
    widths, (across, up), several = _WIDTHS.take(codes, mode="clip"), np.abs(along), lengths > 1
    level, size = across > up, np.maximum(across, up)
    extent = np.where(level, *(np.maximum(head[2:], tail[2:]) - np.minimum(head[:2], tail[:2])))
    ends = np.where(level, *(head[2:] - head[:2] + tail[2:] - tail[:2]))
    scale = np.minimum(ends / (widths[heads] + widths[heads + lengths - 1])[several], 1.1 * size)
    expected = np.add.reduceat(widths, heads)[several] * scale
    doubtful = (extent > _SLACK * expected + _GAP * size) | (extent < _SQUEEZED * expected)
    first, last = (head[:2] + head[2:]) / 2, (tail[:2] + tail[2:]) / 2
    outside = (np.minimum(first, last) < clip[:2]) | (np.maximum(first, last) > clip[2:])
    parted: Flags = doubtful | outside[0] | outside[1]
    return parted


def _owners(characters: _Characters) -> Indices:
    """The address of each one's text object. Objects do not interleave, so the starts of words tell nearly all."""
    heads, lengths = spans(characters.spaced)
    first = characters.ask(calls.char_object, heads)
    owners = first.repeat(lengths)
    unsure = (changes(first[::-1])[::-1] & (lengths > 1)).nonzero()[0]
    mixed = np.zeros(len(heads), np.bool_)
    mixed[unsure] = characters.ask(calls.char_object, (heads + lengths - 1)[unsure]) != first[unsure]
    if mixed.any():
        inner = (mixed.repeat(lengths) & ~characters.spaced).nonzero()[0]
        owners[inner] = characters.ask(calls.char_object, inner)
    return owners


def _follow_spaces(objects: Objects, drawers: Indices, before: Indices) -> Flags:
    """Which of these text objects follow one that is only a space, since PDFium leaves those out of the text.

    `before` has the objects that the text puts before them.
    """
    previous = objects.texts.take(objects.texts.searchsorted(drawers) - 1, mode="clip")
    follow: Flags = (previous != before) & (previous != drawers)
    if follow.any():
        left, bottom, right, top = calls.gather(calls.object_bounds, objects.handles(previous[follow]), width=4)
        follow[follow] = (right - left) * (top - bottom) < 0.01
    return follow


def _clips(objects: Objects, drawers: Indices) -> Sides:
    clips = _UNCLIPPED.repeat(len(drawers), 1)
    own_clips = calls.handles(map(calls.object_clip, objects.handles(drawers)))
    counts = np.fromiter(map(calls.clip_path_count, own_clips), np.intp, len(drawers))
    if len(clipped := (counts > 0).nonzero()[0]):
        counts = counts[clipped]
        starts = counts.cumsum() - counts
        numbers = np.arange(counts.sum()) - starts.repeat(counts)
        boxes = _clip_boxes(list(map(own_clips.__getitem__, clipped.repeat(counts).tolist())), numbers.tolist())
        common = np.maximum.reduceat(boxes[:2], starts, 1), np.minimum.reduceat(boxes[2:], starts, 1)
        clips[:, clipped] = objects.on_page(np.concatenate(common), drawers[clipped])
    return clips


def _clip_boxes(clips: list[Handle], paths: list[int]) -> Sides:
    """The box of each of these paths. Objects share paths, which are known by their first segment."""
    keys = list(map(calls.clip_segment, clips, paths, repeat(0)))
    examples = dict(zip(keys, range(len(keys)), strict=True))
    chosen = list(examples.values())
    clips, paths = list(map(clips.__getitem__, chosen)), list(map(paths.__getitem__, chosen))
    # A more intricate shape than a rectangle is no table cell, and is taken to hide nothing.
    simple = np.fromiter(map(calls.clip_segment_count, clips, paths), np.intp, len(chosen)) // 2 == 2
    opposite = map(calls.clip_segment, clips, paths, repeat(2))
    corners = calls.gather(calls.segment_point, calls.handles(chain(examples, opposite)), width=2)
    one, other = corners[:, : len(chosen)], corners[:, len(chosen) :]
    boxes = np.empty((4, len(keys)), np.float32)
    boxes[:, chosen] = np.where(simple, np.concatenate((np.minimum(one, other), np.maximum(one, other))), _UNCLIPPED)
    return boxes.take(list(map(examples.__getitem__, keys)), 1)
