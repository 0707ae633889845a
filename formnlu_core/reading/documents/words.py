"""Characters to the words that a person sees. Distances are in ems unless they say otherwise."""

import re
from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import not_

import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Floats
from formnlu_core.reading.documents.content import (
    Flags,
    Frame,
    Glyphs,
    Indices,
    changes,
    matrices_of,
    move_boxes,
    page_slices,
    ranks,
)
from formnlu_core.reading.documents.page import Raster

WATERMARK = re.compile(r"For\s*personal\s*use\s*only")

_WATERMARK_SIZE = 14  # points: in smaller type the phrase is the filer's own
_ASCENT, _DESCENT = 0.8, 0.2
_SLOPE = 0.1  # steeper text is a stamp across the page
_SPACE = 0.18  # a wider gap parts words, with or without a space character
_TOUCHING = 0.07
_OVERLAP = 0.45
_SAME_LINE = 0.8  # points
_PAPER = 235  # white text shows on anything darker
_SPACES = np.zeros(0xF022, np.bool_)
_SPACES[[*range(9, 14), 32, 0xA0, *range(0x2000, 0x200C), 0x202F, 0xF020]] = True
_ODD = np.array([code < 32 or chr(code) in '!"#;<=>?@[\\]^`{}~' for code in range(128)])
_ODD_SHARE = 0.1
_SPELLINGS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": "-", "‐": "-", "‑": "-", "−": "-"}
    | {chr(0xF000 + code): chr(code) for code in range(0x21, 0x7F)}  # where symbol-encoded fonts put plain ASCII
)


def is_space(codes: NDArray[np.uint32]) -> Flags:
    return _SPACES.take(codes, mode="clip")


def shown(glyphs: Glyphs) -> Flags:
    """Which pieces are neither invisible nor the exchange's watermark."""
    visible: Flags = ~glyphs.invisible[glyphs.runs]
    ends = glyphs.lengths.cumsum()
    for match in WATERMARK.finditer(_decode(glyphs.codes)):
        first, last = ends.searchsorted((match.start() + 1, match.end())).tolist()
        if np.abs(glyphs.matrices[:2, :, glyphs.runs[first]]).max() > _WATERMARK_SIZE:
            visible[first : last + 1] = False
    return visible


def upright_frames(glyphs: Glyphs, visible: Flags, frames: Sequence[Frame]) -> list[Frame]:
    """Each page's frame, turned to bring most of its text level."""
    across, up = glyphs.matrices[0]
    turns = np.rint(np.arctan2(up, across) / (np.pi / 2)).astype(np.intp) % 4
    tallies = np.bincount((4 * glyphs.pages + turns)[glyphs.runs], glyphs.lengths * visible, 4 * len(frames))
    return [
        frame._replace(turn=tally.index(max(tally))) if any(tally) else frame
        for frame, tally in zip(frames, tallies.reshape(-1, 4).tolist(), strict=True)
    ]


def count_unmapped(glyphs: Glyphs, visible: Flags, page_count: int) -> list[int]:
    """Each page's characters whose meaning the file does not give. A lone one is a bullet or a tick, and no loss."""
    codes, pages = glyphs.codes, glyphs.pages[glyphs.runs]
    odd = _ODD.take(codes, mode="clip")
    if not glyphs.unmapped.any() and np.count_nonzero(odd | (codes >= 0xE000)) < 6:
        return [0] * page_count
    unknown = (codes < 32) | ((codes >= 0xE000) & (codes < 0xF000)) | (codes == 0xFFFD)
    if glyphs.unmapped.any():
        unknown |= glyphs.unmapped[glyphs.runs].repeat(glyphs.lengths)
    ends, varied = glyphs.lengths.cumsum(), codes[1:] != codes[:-1]

    def tally(flags: Flags) -> Floats:
        pieces = ends.searchsorted((flags & varied).nonzero()[0] + 1, "right")
        return np.bincount(pages[pieces], visible[pieces], page_count).astype(np.float32)

    # A wrong table of characters is as bad as none. It turns spaces into control codes, and letters into marks.
    marks, most = tally(odd[1:]), _ODD_SHARE * np.bincount(pages, glyphs.lengths, page_count)
    return list(map(int, tally(unknown[1:] & unknown[:-1]) + marks * ((marks > most) & (most > 10))))


def build_words(
    glyphs: Glyphs, visible: Flags, frames: Sequence[Frame], backdrop: Callable[[int], Raster]
) -> list[tuple[list[str], Floats]]:
    """Each page's words and their boxes, line by line. `backdrop` pictures a page without its text."""
    nothing = [(list[str](), np.empty((0, 4), np.float32)) for _ in frames]
    if not visible.any():
        return nothing
    runs, pages, turned = glyphs.runs, glyphs.pages[glyphs.runs], matrices_of(frames).take(glyphs.pages, 2)
    along, up, origin = glyphs.matrices[:, :1] * turned[0] + glyphs.matrices[:, 1:] * turned[1]
    left, top, right, bottom = move_boxes(glyphs.boxes, turned.take(runs, 2))
    # The letters of a ligature come with one box between them.
    tied = ((left[1:] == left[:-1]) & (right[1:] == right[:-1]) & (runs[1:] == runs[:-1])).nonzero()[0]
    if len(tied):
        left[tied + 1] = right[tied] = (left[tied] + right[tied]) / 2
    level = np.abs(along[1]) < _SLOPE * along[0]
    run_baselines = origin[1] + turned[2, 1]
    baseline, size = run_baselines[runs], _sizes(np.abs(up[1]), runs, bottom - top)[runs]

    x, y = (left + right) / 2, baseline - 0.3 * size
    clip = move_boxes(glyphs.clips, turned).take(runs, 1)
    keep = visible & level[runs] & (size > 1) & (x >= clip[0]) & (y >= clip[1]) & (x <= clip[2]) & (y <= clip[3])
    initials = glyphs.codes[glyphs.lengths.cumsum() - glyphs.lengths]
    keep &= initials >= 32
    if glyphs.white.any():
        white = keep & glyphs.white[runs]
        for page in set(pages[white].tolist()):
            own = white & (pages == page)
            keep[own] = _shades(backdrop(page), x[own], y[own]) < _PAPER
    if not keep.any():
        return nothing
    line = ranks(run_baselines, glyphs.pages, _SAME_LINE)[runs]
    likeness = (line * 64 + glyphs.lengths % 64) * 1024 + initials % 1024
    keep[keep] = _first_prints(likeness[keep], left[keep], ((right - left) / glyphs.lengths)[keep])
    pieces = glyphs.lengths, glyphs.spaced, line, left, right, baseline, size
    words, boxes, heads = _join(glyphs.codes[keep.repeat(glyphs.lengths)], *(column[keep] for column in pieces))
    return [(words[own], boxes[own]) for own in page_slices(pages[keep][heads], len(frames))]


def _decode(codes: NDArray[np.uint32]) -> str:
    return codes.tobytes().decode("utf-32-le", "replace")


def _sizes(stated: Floats, runs: Indices, heights: Floats) -> Floats:
    """Each run's font size. A Type 3 font has units of its own, so there the glyphs' height must tell."""
    if stated.min() >= 3:
        return stated
    tallest = np.maximum.reduceat(heights, np.flatnonzero(changes(runs)))
    return np.where((stated < 3) & (tallest > 3 * stated), tallest, stated)


def _shades(raster: Raster, x: Floats, y: Floats) -> NDArray[np.uint8]:
    rows, columns = raster.pixels.shape
    row, column = (y * raster.scale).astype(np.intp), (x * raster.scale).astype(np.intp)
    shades: NDArray[np.uint8] = raster.pixels[row.clip(0, rows - 1), column.clip(0, columns - 1)]
    return shades


def _first_prints(likeness: Indices, left: Floats, width: Floats) -> Flags:
    """Bold is often made by printing the same piece again, a hair to one side."""
    key = likeness * 1e4 + left
    order = key.argsort()
    key = key[order]
    distinct = np.concatenate(([True], key[1:] - key[:-1] >= 0.4 * width[order[1:]]))
    if distinct.all():
        return distinct
    first = np.zeros(len(key), np.bool_)
    first[np.minimum.reduceat(order, np.flatnonzero(distinct))] = True
    return first


def _join(
    codes: NDArray[np.uint32],
    lengths: Indices,
    spaced: Flags,
    line: Indices,
    left: Floats,
    right: Floats,
    baseline: Floats,
    size: Floats,
) -> tuple[list[str], Floats, Indices]:
    """The words, their boxes, and the first piece of each."""
    # Pieces follow the order of drawing, so that two texts which overlap are not shuffled together.
    gap = (left[1:] - right[:-1]) / size[1:]
    parted = spaced[1:] | (gap > _SPACE) | (gap < -_OVERLAP) | (line[1:] != line[:-1])
    edges = np.concatenate(([True], parted, [True])).nonzero()[0]
    order = (line * 1e5 + left)[edges[:-1]].argsort(kind="stable")
    starts, ends = edges[order], edges[order + 1]
    offsets = np.concatenate(([0], lengths.cumsum()))

    # Pieces that touch are one word. A stand-in font's wide letters can hide a true space, so a space is
    # overruled only within a number: `110,71 2,219`.
    before, after = ends[:-1] - 1, starts[1:]
    gap = (left[after] - right[before]) / size[after]
    numeric = (codes >= ord(",")) & (codes <= ord("9"))
    unspaced = ~spaced[after] | (after != before + 1) | (numeric[offsets[before + 1] - 1] & numeric[offsets[after]])
    joined = (line[before] == line[after]) & (np.abs(gap) < _TOUCHING) & unspaced
    firsts = np.flatnonzero(np.concatenate(([True], ~joined)))

    text = _decode(codes)
    words = [text[start:end] for start, end in zip(offsets[starts].tolist(), offsets[ends].tolist(), strict=True)]
    for piece in np.flatnonzero(joined)[::-1].tolist():
        words[piece] += words.pop(piece + 1)
    if not text.isascii():
        for place in compress(count(), map(not_, map(str.isascii, words))):
            words[place] = words[place].translate(_SPELLINGS)
    heads, tails = starts[firsts], ends[np.append(firsts[1:], len(starts)) - 1] - 1
    base, em = baseline[heads], size[heads]
    sides = [left[heads], base - _ASCENT * em, np.maximum(right[tails], right[heads]), base + _DESCENT * em]
    return words, np.array(sides, np.float32).T.copy(), heads
