import re
import shlex
from pathlib import Path

import pytest

from flows.cli import build_command
from formnlu_core.domain.records import Record, Status
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.register.database import open_database
from formnlu_core.register.dictionary import COMMAND, data_dictionary
from formnlu_core.register.output import Format, print_answer
from formnlu_core.register.publishing import publish_register
from formnlu_core.samples.story import story
from tests.support.lakes import land_records

DOCS = Path(__file__).parents[2] / "docs"
COOKBOOK = (DOCS / "cookbook.md").read_text()
RECIPES = re.findall(r"### (.*?)\n.*?```(sh|sql|python)\n(.*?)```\n```text\n(.*?)```", COOKBOOK, re.S)
LAKE = "formnlu-demo/lake"


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cookbook")
    journal = Journal(Lake.create(folder / LAKE))
    land_records(journal, (Record(file=f"/{n:02}.pdf", status=Status.OK, notices=[s]) for n, s in enumerate(story())))
    publish_register(journal)
    return folder


@pytest.mark.parametrize(("language", "code", "answer"), [r[1:] for r in RECIPES], ids=[r[0] for r in RECIPES])
def test_a_recipe_gives_the_answer_shown(demo_folder, monkeypatch, capsys, language, code, answer):
    monkeypatch.chdir(demo_folder)
    if language == "sql":
        with open_database(LAKE) as database:
            print_answer(database.query(code), Format.TABLE)
    elif language == "sh":
        build_command()(shlex.split(code)[1:], standalone_mode=False)
    else:
        exec(code, {})
    assert capsys.readouterr().out.split() == answer.split() != []


def test_no_recipe_is_missed():
    assert len(RECIPES) == COOKBOOK.count("\n### ") > 0


def test_the_data_dictionary_is_up_to_date():
    assert (DOCS / "data-dictionary.md").read_text() == data_dictionary(), f"run: {COMMAND}"
