import json

import pytest

from flows.cli import build_command
from tests.research.paper import miniature


@pytest.fixture(scope="session")
def form_nlu(tmp_path_factory):
    """With every file of the full data set. It is validated on its own training pages, to show what was learnt."""
    folder = tmp_path_factory.mktemp("form-nlu")
    for split in ("train", "val"):
        miniature.write_split(folder, split, range(4))
    return folder


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders")
    miniature.save_encoders(folder)
    return folder


@pytest.fixture
def small_paper_size(encoders):
    named = ["--text-encoder", encoders / "bert", "--visual-encoder", encoders / "resnet"]
    return [*named, "--width", 32, "--layers", 1, "--crop", 32, "--entity-tokens", 4]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, which saves importing torch each time, and gives its JSON."""
    monkeypatch.setenv("FORMNLU_CACHE", str(tmp_path / "cache"))

    def run_command(*arguments, weights=None):
        capsys.readouterr()
        with monkeypatch.context() as patch:
            if weights:
                patch.setenv("FORMNLU_WEIGHTS", str(weights))
            build_command()([*map(str, arguments), "--json"], standalone_mode=False)
        return json.loads(capsys.readouterr().out)

    return run_command
