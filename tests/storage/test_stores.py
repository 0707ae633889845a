import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from formnlu_core.errors import UsageError
from formnlu_core.storage.base import ObjectMissingError
from formnlu_core.storage.opening import check_location, open_store, read_uri
from formnlu_core.storage.secrets import redact

AWKWARD_KEYS = ["a b.pdf", "a+b.pdf", "100%.pdf", "a%20b.pdf", "Ngā Tau/société.pdf", "why?#.pdf"]


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    store = open_store(f"{request.getfixturevalue('s3_bucket')}/in box" if request.param == "s3" else str(tmp_path))
    store.check_writable()
    return store


def test_keys_come_back_as_they_were_written(store):
    for key in [*AWKWARD_KEYS, ".DS_Store", ".trash/old.pdf"]:
        store.write(key, key.encode())
    assert {found.key: read_uri(store.uri(found.key)).decode() for found in store.list()} == {
        key: key for key in AWKWARD_KEYS
    }
    with pytest.raises(ObjectMissingError):
        store.read("absent.pdf")


def test_the_version_changes_with_the_bytes(store):
    store.write("a", b"one")
    [before] = store.list()
    store.write("a", b"three")
    [after] = store.list()
    assert before.version != after.version


def test_updates_at_once_lose_nothing(store):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: store.update("tally", lambda held: (held or b"") + b"x"), range(20)))
    assert store.read("tally") == b"x" * 20


def test_a_listing_goes_past_a_thousand_keys(s3_bucket):
    store, keys = open_store(s3_bucket), [f"{number:04}.pdf" for number in range(1005)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda key: store.write(key, b"x"), keys))
    assert [found.key for found in store.list()] == keys


def test_a_prefix_is_a_folder_and_not_the_start_of_a_name(s3_bucket):
    open_store(s3_bucket).write("inbox-old/a.pdf", b"x")
    assert not list(open_store(f"{s3_bucket}/inbox").list())


def test_a_name_that_is_not_utf8_and_a_link_that_loops(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.pdf")).write_bytes(b"bytes")
    (tmp_path / "loop").symlink_to(tmp_path)
    store = open_store(str(tmp_path))
    [uri] = [store.uri(found.key) for found in store.list()]
    assert uri.endswith("/caf%E9.pdf")
    assert read_uri(uri) == b"bytes"


@pytest.mark.parametrize("location", ["s3://AKIA:hunter2@bucket/in", "s3://AKIA:hunter2/x@bucket", "gs://hunter2", ""])
def test_a_wrong_location_is_refused_without_repeating_it(location):
    with pytest.raises(UsageError) as refusal:
        check_location(location)
    assert "hunter2" not in str(refusal.value)


def test_secrets_are_taken_out_of_other_libraries_messages(monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "a-long-token")
    message = "GET http://me:hunter2@127.0.0.1/x\nwith a-long-token: <Error><AWSAccessKeyId>AKIA</AWSAccessKeyId>"
    assert redact(message) == "GET http://***@127.0.0.1/x with ***: <Error>"
