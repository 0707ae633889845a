"""Holds whatever a new form's own words do not bear out, since its layout may be one that the pointer has never met."""

import re

from formnlu_core.domain.forms import Key
from formnlu_core.domain.forms.new_notice import HOLDING_ITEM
from formnlu_core.domain.records import Holding, Notice, Regime
from formnlu_core.reading.kie.anchors import Surroundings
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values.form_reading import FormReading
from formnlu_core.reading.values.new_forms.dates import check_dates
from formnlu_core.reading.values.new_forms.doubts import doubt
from formnlu_core.reading.values.new_forms.parties import check_parties
from formnlu_core.reading.values.new_forms.ticks import read_reason

_CLASS = re.compile(r"\b(?:ordinary|ords?|stapled|units|cdis?|fpo|common|preference|depositary)\b", re.I)
_CLASS_NAME = re.compile(
    r"(?:fully paid )?(?:(?:ordinary|preference|stapled) (?:fully paid )?(?:shares|units|securities)|cdis)", re.I
)
_CLASS_WORD = re.compile(rf"(?:{_CLASS.pattern}|voting|paid|shares)$", re.I)
_UNFINISHED = re.compile(r"(?:\b(?:of|and|or|in|the|fully)|\([^)]*)$")
_GOES_ON = re.compile(r"\([A-Z][a-z]")
_NO_CLASS = re.compile(r"\d,\d|%|\b(?:is|are|was|previous|present|relate|includes?)\b|\b(\w{4,})\b[^(]*\b\1\b", re.I)


def _is_parted(place: int, around: Surroundings) -> bool:
    """A scan's line can be found in pieces that part in the middle of the class."""
    entities, box = around.entities, around.entities.box_on_page(place)
    return any(
        _CLASS_WORD.search(entities.text(other)) and max(near.left - box.right, box.left - near.right) < box.height
        for other in around.level_with(place)
        if other != place and (near := entities.box_on_page(other))
    )


def _check_class(notice: Notice, around: Surroundings) -> None:
    """A class need not be given, so one that is must look like one, and a null must not pass over one."""
    path, entities = f"holdings.0.{Key.SECURITY_CLASS}", around.entities
    if published := notice.holdings[0].security_class:
        places = [n for n in range(len(entities)) if published in entities.text(n)]
        is_prompted = any("class" in f"{around.prompt(n)} {entities.text(n)}".lower() for n in places)
        if any(_GOES_ON.match(entities.text(n + 1)) for n in places[:1] if n + 1 < len(entities)):
            doubt(notice, path, "it may go on in brackets")
        if _UNFINISHED.search(published):
            doubt(notice, path, "it may go on in the next line")
        if entities.scanned and any(_is_parted(n, around) for n in places if entities.text(n).endswith(published)):
            doubt(notice, path, "it may go on in the words beside it")
        if _NO_CLASS.search(published) or not (_CLASS.search(published) or is_prompted):
            doubt(notice, path, "it may be no class")
        return
    within = (n for n, item in enumerate(around.items) if item == HOLDING_ITEM or notice.regime is Regime.NEW_ZEALAND)
    for text in map(entities.text, within):
        if named := _CLASS_NAME.search(text) or _CLASS.fullmatch(text):
            doubt(notice, path, "a class is named, but not as this table's", named[0])


def prove_header(notice: Notice, form: FormReading, pages: Pages) -> None:
    if notice.regime is Regime.TRANSITIONAL:  # whose header is the old form's
        return
    around = Surroundings(form.pointing.entities)
    check_parties(notice, form.header, around)
    check_dates(notice, form.header, around)
    notice.holdings = notice.holdings or [Holding()]
    _check_class(notice, around)
    if notice.regime is Regime.NEW_NOTICE:
        read_reason(notice, around.entities, pages)
