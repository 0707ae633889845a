"""Real lines are labelled by gold, and confidence is fitted to what turned out right."""

import datetime as dt
import hashlib
import math
import random
from dataclasses import replace

import pytest

from formnlu_core.errors import UsageError
from formnlu_core.reading.values.confidence import coefficients
from formnlu_core.research.training.calibration import Trial, fit_calibration
from formnlu_core.research.training.labelled_files import LabelledFile, labelled_files
from formnlu_core.research.training.real_lines import real_lines
from formnlu_core.samples import spelling
from formnlu_core.samples.files import Medium, make_sample


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    notice = make_sample(11, form="604", plain=True).notice
    notice = replace(notice, company_name="Zorvex Mining Limited", event_date=dt.date(2031, 3, 6))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spelling, "spell_date", lambda date, _: f"{date:%d/%m/%Y}")
        sample = make_sample(11, notice=notice, medium=Medium.SCAN, plain=True)
    (path := tmp_path_factory.mktemp("scans") / f"a{sample.suffix}").write_bytes(sample.data)
    return path


def values_labelled(scan, **gold):
    return [line.text.lower() for line in real_lines(LabelledFile(scan, gold)) if line.is_value]


def test_only_what_gold_confirms_is_labelled(scan):
    gold = {"company_name": ["Zorvex Mining Ltd"], "event_date": "2031-03-06", "holder_name": "?"}
    assert values_labelled(scan, **gold) == ["zorvex mining limited", "06/03/2031"]


def test_a_line_never_keeps_a_reading_that_gold_denies(scan):
    assert values_labelled(scan, company_name=["Quite Another Bank"], event_date="2031-03-05") in ([], ["05/03/2031"])


def test_a_filer_keeps_to_one_fold(tmp_path):
    one, other = (LabelledFile(tmp_path / name, {"holder_name": [name]}) for name in ("A B Pty Ltd", "A.B. PTY LTD"))
    assert one.fold == other.fold
    assert LabelledFile(tmp_path, {"filer": "ab"}).fold == int(hashlib.sha256(b"ab").hexdigest(), 16) % 5


def test_gold_whose_file_is_missing_is_refused(tmp_path):
    (gold := tmp_path / "gold.jsonl").write_text('{"file": "lost.pdf", "form": "604"}')
    with pytest.raises(UsageError, match=r"such as lost\.pdf"):
        labelled_files([tmp_path], gold)


def test_real_values_set_the_level_of_confidence():
    rng, trials = random.Random(0), []
    for is_real, shift in ((True, -2), (False, 2)) * 2000:
        odds = rng.uniform(-4, 8)
        features = dict.fromkeys(coefficients(), 0) | {"intercept": 1, "odds": odds}
        trials.append(Trial(features, rng.random() < 1 / (1 + math.exp(-shift - 0.7 * odds)), is_real))
    fitted = fit_calibration(trials)
    assert (fitted["intercept"], fitted["odds"]) == pytest.approx((-2, 0.7), rel=0.15)


def test_without_trials_the_calibration_stays_as_it_is():
    assert fit_calibration([]) == pytest.approx(coefficients(), abs=1e-3)
