"""Holds whatever a new form's own words do not bear out, since its layout may be one that the pointer has never met."""

from formnlu_core.domain.records import Holding, Notice, Regime
from formnlu_core.reading.kie.anchors import Surroundings
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values.form_reading import FormReading
from formnlu_core.reading.values.new_dates import check_dates
from formnlu_core.reading.values.new_parties import check_class, check_parties
from formnlu_core.reading.values.ticks import read_reason


def prove_header(notice: Notice, form: FormReading, pages: Pages) -> None:
    if notice.regime is Regime.TRANSITIONAL:  # whose header is the old form's
        return
    around = Surroundings(form.pointing.entities)
    check_parties(notice, form.header, around)
    check_dates(notice, form.header, around)
    notice.holdings = notice.holdings or [Holding()]
    check_class(notice, around)
    if notice.regime is Regime.NEW_NOTICE:
        read_reason(notice, around.entities, pages)
