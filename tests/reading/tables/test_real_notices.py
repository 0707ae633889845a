"""The real notices check themselves: their rows must add up to the votes in their headers."""

import json

import pytest

from formnlu_core.domain.options import ReadOptions
from formnlu_core.reading.pipeline import read_document

# These filers' own trades differ from their change in votes.
UNRECONCILED = {"7d3389dd.pdf", "e90ef649.pdf"}
# These list the same securities once for each entity, or each ground, that has an interest in them.
OVERLAPPING = {"cba", "bnymellon"}


@pytest.fixture(scope="module")
def notices(shared_data):
    golds = [json.loads(line) for line in (shared_data / "gold" / "pdf.jsonl").read_text().splitlines()]
    files = [(gold, shared_data / "pdf" / gold["file"]) for gold in golds if gold["form"] != "other"]
    return [(gold, read_document(path.name, path.read_bytes(), ReadOptions()).notices[0]) for gold, path in files]


def test_trades_add_up_wherever_the_filers_own_do(notices):
    changes = {gold["file"]: notice.trades_reconcile for gold, notice in notices if notice.form == "604"}
    assert {file for file, reconciled in changes.items() if reconciled is False} == UNRECONCILED
    assert sum(reconciled is None for reconciled in changes.values()) <= 2


def test_interests_add_up_to_the_votes(notices):
    for gold, notice in notices:
        if notice.present_votes and gold["filer"] not in OVERLAPPING:
            held = sum(interest.number or 0 for interest in notice.interests if interest.section == 4)
            assert held == pytest.approx(notice.present_votes, abs=1), gold["file"]


def test_every_section_is_read(notices):
    assert {gold["file"]: notice.unread_sections for gold, notice in notices if notice.unread_sections} == {}


def test_the_scanned_notice(notices):
    gold, notice = next(pair for pair in notices if pair[0]["file"] == "fcf89a41.pdf")
    assert [[str(trade.date), -trade.quantity] for trade in notice.transactions] == gold["transactions"]
