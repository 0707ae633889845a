"""Flows against a real S3 server, in good weather and bad."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import ClientError

from flows.ingestion import ingest
from flows.settings import Settings
from formnlu_core.errors import FormnluError
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.storage.base import StorageError
from formnlu_core.storage.opening import open_store
from tests.support.flaky_proxy import CUT_SHORT, HANG_UP, flaky_proxy
from tests.support.lakes import by_name, complaints, contents, fill, rows
from tests.support.s3_server import client

INFRA = Path(__file__).parents[2] / "infra"
KEYS = ["2008/a b.pdf", "2008/a+b.pdf", "2009/100%.pdf", "2009/a%20b.pdf", "2010/Ngā société.pdf"]
ONE = Settings(workers=1)


@pytest.fixture
def source(s3_bucket):
    return fill(f"{s3_bucket}/in", {key: seed for seed, key in enumerate(KEYS)})


@pytest.fixture
def lake(s3_bucket):
    return f"{s3_bucket}/lake"


@pytest.fixture
def weather(s3_bucket, monkeypatch):
    """Puts a proxy before the server. Each function in the list may spoil a request."""
    spoilers = []

    def spoil(method, path):
        return next(filter(None, (spoiler(method, path) for spoiler in spoilers)), None)

    with flaky_proxy(os.environ["AWS_ENDPOINT_URL"], spoil) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        yield spoilers


def test_from_s3_to_s3_with_awkward_keys_and_only_the_example_policy(
    prefect, formnlu, s3_environment, s3_bucket, source, lake, monkeypatch
):
    bucket = s3_bucket.removeprefix("s3://")
    policy = json.loads(re.sub(r"\w+_BUCKET", bucket, (INFRA / "iam-policy.json").read_text()))
    assert policy["Statement"].pop()["Action"] == ["kms:Decrypt", "kms:GenerateDataKey"]  # MinIO knows other names
    role = client(s3_environment, "sts").assume_role(
        RoleArn="arn:aws:iam::000000000000:role/formnlu", RoleSessionName="test", Policy=json.dumps(policy)
    )["Credentials"]
    variables = {
        "AccessKeyId": "ACCESS_KEY_ID",
        "SecretAccessKey": "SECRET_ACCESS_KEY",
        "SessionToken": "SESSION_TOKEN",
    }
    for name, variable in variables.items():
        monkeypatch.setenv(f"AWS_{variable}", role[name])

    done = formnlu("ingest", source, "--lake", lake)
    assert complaints(done.stderr) == ""
    assert sorted(row["source_uri"] for row in rows(lake, "documents")) == [f"{source}/{key}" for key in KEYS]
    assert len(rows(lake, "notices")) == len(KEYS)
    assert ingest(source, lake).run.unchanged == len(KEYS)
    with_the_role = boto3.Session().client("s3")
    with_the_role.delete_object(Bucket=bucket, Key="lake/_journal/shelf=index/old.parquet")  # as a compaction does
    with pytest.raises(ClientError, match="AccessDenied"):
        with_the_role.delete_object(Bucket=bucket, Key=f"in/{KEYS[0]}")

    store, flow_runs = open_store(lake), [prefect.read_flow_run(run["run_id"]) for run in rows(lake, "runs")]
    kept = repr([done.stdout, flow_runs, rows(lake, "runs"), [store.read(file.key) for file in store.list()]])
    assert not any(role[name] in kept for name in variables)


def test_errors_throttling_and_broken_bodies_are_ridden_out(prefect, source, lake, weather, tmp_path):
    ingest(source, str(tmp_path / "calm"), settings=ONE)
    once = {
        ("GET", "/in/2008/a%20b.pdf"): "SlowDown",
        ("GET", "/in/2009/100"): CUT_SHORT,
        ("GET", "/in/2010/"): HANG_UP,
        ("GET", "prefix=in"): "InternalError",
        ("PUT", "/notices/"): "SlowDown",
        ("PUT", "_delta_log/00000000000000000002.json"): "SlowDown",
    }
    weather.append(
        lambda method, path: next((once.pop(k) for k in list(once) if k[0] == method and k[1] in path), None)
    )
    assert ingest(source, lake, settings=ONE).run.failed == 0
    assert not once
    assert contents(lake) == contents(tmp_path / "calm")


def test_an_outage_fails_the_run_and_costs_no_document_a_try(prefect, source, weather, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    lake, fetches = str(tmp_path / "lake"), Counter()

    def down_from_the_third_fetch(method, path):
        fetches["begun"] += path.endswith(".pdf")
        return HANG_UP if fetches["begun"] > 2 else None

    weather.append(down_from_the_third_fetch)
    with pytest.raises(StorageError, match="Cannot read s3://"):
        ingest(source, lake, settings=ONE)
    [run] = rows(lake, "runs")
    assert run["state"] == "failed"
    assert prefect.read_flow_run(run["run_id"]).state.is_failed()
    assert not Journal(Lake.open(lake)).snapshot().index

    weather.clear()
    assert ingest(source, lake, settings=ONE).run.notices == len(KEYS)


def test_a_server_that_lists_but_serves_nothing_stops_the_run_but_refused_objects_do_not(
    prefect, source, weather, tmp_path, monkeypatch
):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    fill(source, {f"2001/{number}.pdf": b"x" for number in range(12)})
    weather.append(lambda _, path: "InternalError" if "/2001/" in path else None)
    with pytest.raises(StorageError, match="InternalError"):
        ingest(source, str(tmp_path / "lake"), settings=ONE)
    weather[0] = lambda _, path: "AccessDenied" if "/2001/" in path else None
    run = ingest(source, str(tmp_path / "lake"), settings=ONE).run
    assert (run.failed, run.notices) == (12, len(KEYS))


@pytest.mark.parametrize("written", ["index", "/holdings/year%3D2009"])
def test_a_lake_that_refuses_a_write_fails_the_run_and_is_mended(prefect, source, lake, weather, written):
    weather.append(lambda method, path: "AccessDenied" if method == "PUT" and written in path else None)
    with pytest.raises(StorageError, match="Cannot write s3://"):
        ingest(source, lake, settings=ONE)
    assert "\x1b" not in rows(lake, "runs")[0]["error"]
    weather.clear()
    ingest(source, lake, settings=ONE)
    assert len({row["notice_id"] for row in rows(lake, "addresses")}) == len(rows(lake, "notices")) == len(KEYS)


def test_an_object_that_vanishes_or_is_refused_troubles_no_other(prefect, s3_environment, source, weather, tmp_path):
    def meddle(method, path):
        if path.endswith("/2009/100%25.pdf"):
            client(s3_environment).delete_object(Bucket=source.split("/")[2], Key="in/2009/100%.pdf")
        return "AccessDenied" if "/2010/" in path else None

    weather.append(meddle)
    run = ingest(source, str(tmp_path / "lake"), settings=ONE).run
    assert (run.vanished, run.failed, run.notices) == (1, 1, 3)
    assert "access is denied" in by_name(tmp_path / "lake")["Ngā société.pdf"]["reason"]

    weather.clear()
    assert ingest(source, str(tmp_path / "lake")).run.documents == 1
    ingest(source, str(tmp_path / "calm"), settings=ONE)
    assert contents(tmp_path / "lake") == contents(tmp_path / "calm")


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"source": "s3://no-such-bucket"}, "s3://no-such-bucket: there is no such bucket"),
        ({"lake": "s3://no-such-bucket"}, "there is no such bucket"),
        ({"AWS_SECRET_ACCESS_KEY": "a-wrong-secret"}, "the credentials are wrong"),
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "no AWS credentials"),
    ],
)
def test_a_wrong_bucket_or_bad_credentials_are_named_before_any_work(
    prefect, s3_bucket, tmp_path, monkeypatch, changed, cause
):
    for name, value in changed.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(FormnluError, match=cause) as refusal:
        ingest(changed.get("source", s3_bucket), changed.get("lake", str(tmp_path / "lake")))
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "lake").exists()
