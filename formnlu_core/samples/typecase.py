"""The fonts at hand for painting."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

import numpy as np

from formnlu_core.samples.ink import Strokes

# Free twins of Arial, Times, Calibri and Courier, in which nearly all notices are set.
_COMMON = (
    *("LiberationSans", "NimbusMono") * 2,
    *("NimbusSans", "LiberationSerif", "LiberationMono", "Carlito", "DejaVuSans"),
)
# What PDF renderers draw in place of a font that the file does not hold.
_STANDARD = (*("NimbusSans-",) * 5, *("LiberationSans-",) * 2, "NimbusRoman-", "DejaVuSans-", "Carlito-")


def _is_bold(font: Path) -> bool:
    return any(mark in font.stem for mark in ("Bold", "Bd", "Demi"))


def _is_slanted(font: Path) -> bool:
    return any(mark in font.stem for mark in ("Ita", "Oblique"))


@dataclass(slots=True)
class Typecase:
    printed: Sequence[Path]
    written: Sequence[Path]
    digits: Sequence[Sequence[Strokes]] = ()
    words: Sequence[str] = ()
    _by_weight: dict[bool, list[Path]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for font in self.printed:
            likelihood = 1 if _is_slanted(font) else 4 * (1 + 3 * sum(map(font.stem.startswith, _COMMON)))
            self._by_weight.setdefault(_is_bold(font), []).extend([font] * likelihood)

    def pick(self, rng: np.random.Generator, bold: bool) -> Path:
        fonts = self._by_weight[bold]
        return fonts[rng.integers(len(fonts))]

    def pick_standard(self, rng: np.random.Generator, bold: bool) -> Path:
        family = _STANDARD[rng.integers(len(_STANDARD))]
        fonts = (font for font in self.printed if font.stem.startswith(family) and not _is_slanted(font))
        return next((font for font in fonts if _is_bold(font) == bold), None) or self.pick(rng, bold)


def bundled_typecase() -> Typecase:
    """Bitstream Vera, which comes with reportlab. Traced by an unsteady pen, it passes for neat handwriting."""
    folder = Path(str(files("reportlab"))) / "fonts"
    return Typecase([folder / "Vera.ttf", folder / "VeraBd.ttf"], [folder / "Vera.ttf"])
