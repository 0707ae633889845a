"""Settles the words of names, natures and addresses that OCR is not sure of, and holds those that stay in doubt."""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Notice
from formnlu_core.reading.documents.page import Ink, Inks, Page
from formnlu_core.reading.tables.grid.table import Table, TableRow
from formnlu_core.reading.tables.text.labels import PARTIES, Role
from formnlu_core.reading.tables.text.natures import read_nature
from formnlu_core.reading.tables.text.readings import read_again, respelt

# Lower than for a figure: a slip in one letter of a long text seldom misleads.
_SURE, _LIKELY = 0.8, 0.5
_KNOWN = 30.0  # how many times likelier a spelling is for having been read surely elsewhere
_LETTERS = str.maketrans("$5", "SS")  # in a code as short as "S" or "SL", any other slip may be another code
_MOST_WORDS = 20_000
_WORDED = (*PARTIES, Role.NATURE, Role.CLASS, Role.ASSOCIATION, Role.ADDRESS)
_FIELDS = {
    "transactions": ("person", "nature"),
    "interests": ("holder", "registered_holder", "person_entitled", "nature"),
    "associates": ("name", "nature"),
    "addresses": ("name", "address"),
}


class Speller:
    """A notice uses its words many times, so each is settled once, and by its clearest print."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._spelt: dict[str, str] = {}
        self._unsure: set[str] = set()

    def note(self, page: Page) -> None:
        if page.inks is not None and len(self._known) < _MOST_WORDS:
            self._known.update(word.lower() for place, word in enumerate(page.words) if place not in page.inks)

    def correct_table(self, table: Table) -> None:
        columns = table.columns_of(*_WORDED)
        self._settle(ink for row in table.rows for ink in row.inks_of(*columns))
        for row in table.rows:
            for column in columns if row.inks else ():
                row.cells[column] = self._corrected(row.cells[column], row.inks_of(column))
        if table.name == "transactions" and (nature := table.column(Role.NATURE)) is not None:
            _correct_natures(table.rows, nature)

    def correct(self, text: str, inks: Inks) -> str:
        inks = tuple(ink for ink in inks if ink.text in text)
        self._settle(inks)
        return self._corrected(text, inks)

    def hold_unsure(self, notice: Notice) -> None:
        if not self._unsure:
            return
        owners = [
            (f"{table}.{place}.", row, names)
            for table, names in _FIELDS.items()
            for place, row in enumerate(getattr(notice, table))
        ]
        for prefix, owner, names in (*owners, ("", notice, ("signatory_name", "signatory_capacity"))):
            for name in names:
                if unsure := self._unsure.intersection((getattr(owner, name) or "").split()):
                    hold(notice, owner, prefix + name, f"OCR is unsure of the word {min(unsure)}")

    def _corrected(self, text: str, inks: Inks) -> str:
        for ink in inks:
            text = respelt(text, ink.text, self._spelt.get(ink.text, ink.text))
        return text

    def _settle(self, inks: Iterable[Ink]) -> None:
        new = {ink.text: ink for ink in inks if ink.text.lower() not in self._known and ink.text not in self._spelt}
        read_again(ink for ink in new.values() if self._likeliest(ink)[1] < _SURE)
        for text, ink in new.items():
            self._spelt[text], probability = self._likeliest(ink)
            if probability < _LIKELY:
                self._unsure.add(self._spelt[text])

    def _likeliest(self, ink: Ink) -> tuple[str, float]:
        spellings = ink.spellings()
        weights = {
            text: probability * (_KNOWN if text.lower() in self._known else 1) for text, probability in spellings
        }
        best = max(weights, key=weights.__getitem__, default=ink.text)
        none = max(1 - sum(probability for _, probability in spellings), 0)
        return best, weights.get(best, 0) / (sum(weights.values()) + none)


def _correct_natures(rows: list[TableRow], column: int) -> None:
    """A nature that says nothing takes the words of another row's, if it is a slip away from just one meaning."""
    texts = dict.fromkeys(row.cells[column] for row in rows)
    known = [text for text in texts if read_nature(text).sign]
    mended = {}
    for text in (text for text in texts if text and not read_nature(text).sign):
        near = process.extract(text, known, scorer=Levenshtein.distance, score_cutoff=1 + (len(text) > 9))
        if (lettered := text.translate(_LETTERS)) in known:
            mended[text] = lettered
        elif len(text) > 2 and len({read_nature(other).sign for other, *_ in near}) == 1:
            mended[text] = near[0][0]
    for row in rows if mended else ():
        row.cells[column] = mended.get(row.cells[column], row.cells[column])
