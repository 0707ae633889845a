from formnlu_core import read
from formnlu_core.domain.records import Regime
from formnlu_core.samples.files import Medium, make_sample


def test_a_form_whose_title_a_stamp_hides_is_known_by_its_annexure():
    sample = make_sample(60074, regime=Regime.TRANSITIONAL, medium=Medium.SCAN)
    [notice] = read(sample.data).notices
    assert notice.regime is Regime.TRANSITIONAL
    assert [one.measure for one in notice.measures] == [one.measure for one in sample.notice.measures]


def test_a_previous_nil_that_is_not_found_is_held():
    sample = make_sample(60029, regime=Regime.TRANSITIONAL)
    [notice] = read(sample.data).notices
    held = {item.field for item in notice.review}
    assert len(notice.measures) == len(sample.notice.measures)
    for place, (own, written) in enumerate(zip(notice.measures, sample.notice.measures, strict=True)):
        assert own.previous_pct == written.previous_pct or f"measures.{place}.previous_pct" in held
