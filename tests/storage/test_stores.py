import errno
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from formnlu_core.errors import UsageError
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.storage.base import ObjectMissingError, StorageError
from formnlu_core.storage.opening import check_location, open_store, read_uri
from formnlu_core.storage.secrets import redact
from tests.support.lakes import land, read
from tests.support.s3_server import client, find_minio, running_minio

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


def test_an_entry_that_cannot_be_listed_is_named_and_the_rest_are_found():
    user, errors = os.geteuid(), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "lost+found").mkdir(mode=0)
        (folder / "itself").symlink_to("itself")
        (folder / "unmounted").symlink_to("nowhere")
        (folder / "z.pdf").touch()
        os.seteuid(user or 65534)  # root can read any folder
        try:
            keys = [found.key for found in open_store(name).list(on_error=errors.append)]
        finally:
            os.seteuid(user)
        with pytest.raises(StorageError, match="itself"):
            list(open_store(name).list())
    assert keys == ["z.pdf"]
    assert {Path(error.place).name: error.cause for error in errors} == {
        "itself": "too many levels of symbolic links",
        "lost+found": "permission denied",
        "unmounted": "it is a link to nothing",
    }


def test_a_folder_with_no_hard_links_is_refused_before_a_lake_is_made(tmp_path, monkeypatch):
    def as_on_exfat(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", as_on_exfat)
    with pytest.raises(StorageError, match="no hard links"):
        Lake.create(tmp_path)
    assert not list(open_store(str(tmp_path)).list())


def test_the_journal_trusts_the_authorities_that_boto3_does(tmp_path, monkeypatch):
    with running_minio(find_minio() or pytest.skip("there is no S3 server"), tmp_path, tls=True) as (environment, _):
        client(environment).create_bucket(Bucket="lake")
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        journal = Journal(Lake.create("s3://lake"))
        land(journal, "run", [read("a", "A")])
        assert len(journal.snapshot().documents) == 1


@pytest.mark.parametrize(
    ("endpoint", "style", "given"),
    [
        ("bucket.vpce-1a2b.s3.ap-southeast-2.vpce.amazonaws.com", "auto", ""),
        ("s3.dualstack.ap-southeast-2.amazonaws.com", "auto", ""),
        ("s3-fips.us-east-1.amazonaws.com", "auto", "lake."),
        ("s3.example.org", "virtual", "lake."),
    ],
)
def test_the_journal_is_given_the_endpoint_that_boto3_uses(tmp_path, monkeypatch, endpoint, style, given):
    (tmp_path / "config").write_text(
        f"[default]\nendpoint_url = https://{endpoint}\ns3 =\n  addressing_style = {style}"
    )
    for name, value in {"CONFIG_FILE": tmp_path / "config", "ACCESS_KEY_ID": "a", "SECRET_ACCESS_KEY": "b"}.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    store = open_store("s3://lake")
    monkeypatch.setattr(store._client, "list_objects_v2", lambda **_: pytest.fail("no request may leave the machine"))
    assert store.delta_options()["aws_endpoint_url"] == f"https://{given}{endpoint}"


def test_deltalake_s_errors_lose_their_colours_and_backtraces():
    message = "Generic S3 error\n  \x1b[31m↳\x1b[0m Access denied\n   0: <unknown>\n   1: clone3\n"
    assert redact(message) == "Generic S3 error ↳ Access denied"


@pytest.mark.parametrize("location", ["s3://AKIA:hunter2@bucket/in", "s3://AKIA:hunter2/x@bucket", "gs://hunter2", ""])
def test_a_wrong_location_is_refused_without_repeating_it(location):
    with pytest.raises(UsageError) as refusal:
        check_location(location)
    assert "hunter2" not in str(refusal.value)


def test_secrets_are_taken_out_of_other_libraries_messages(monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "a-long-token")
    message = "GET http://me:hunter2@127.0.0.1/x\nwith a-long-token: <Error><AWSAccessKeyId>AKIA</AWSAccessKeyId>"
    assert redact(message) == "GET http://***@127.0.0.1/x with ***: <Error>"
