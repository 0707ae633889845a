"""A prefix in an S3 bucket. The endpoint and the credentials come the standard AWS way."""

import functools
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, ParamValidationError

from formnlu_core.storage.base import (
    Change,
    ObjectMissingError,
    OnError,
    StorageError,
    Store,
    StoredObject,
    UnavailableError,
)
from formnlu_core.storage.secrets import redact

TRIES = 5
LOST_RACE = {"PreconditionFailed", "ConditionalRequestConflict"}
CAUSES = {
    "NoSuchBucket": "there is no such bucket",
    "NoSuchKey": "there is no such object",
    "AccessDenied": "access is denied to these credentials",
    "InvalidAccessKeyId": "the credentials are not known to the server",
    "SignatureDoesNotMatch": "the credentials are wrong",
    "ExpiredToken": "the credentials have expired",
    "InvalidObjectState": "the object is archived",
    "SlowDown": "the server is throttling requests",
}
PUBLIC_ENDPOINT = re.compile(r"https://s3([.-][a-z]{2}(-[a-z]+)+-\d+)?\.amazonaws\.com/?")
_connecting = threading.Lock()  # a client is safe to share between threads, but making one is not


class S3Store(Store):
    def __init__(self, location: str) -> None:
        self.bucket, _, prefix = location.removeprefix("s3://").partition("/")
        self.prefix = f"{prefix.rstrip('/')}/" if prefix.rstrip("/") else ""
        self.location = f"s3://{self.bucket}/{self.prefix}".rstrip("/")
        with _explained("reach", self.location), _connecting:
            self._session, self._client = _connect(_aws_environment())

    def uri(self, key: str) -> str:
        return f"s3://{self.bucket}/{self.prefix}{key}"

    def url(self, key: str) -> str:
        return f"s3://{self.bucket}/{quote(self.prefix + key)}"

    def check(self) -> None:
        with _explained("read", self.location):
            self._client.list_objects_v2(Bucket=self.bucket, Prefix=self.prefix, MaxKeys=1)

    def list(self, folder: str = "", on_error: OnError | None = None) -> Iterator[StoredObject]:
        prefix = f"{self.prefix}{folder}/" if folder else self.prefix
        with _explained("read", self.location):
            for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=prefix):
                for found in page.get("Contents", ()):
                    key = found["Key"].removeprefix(self.prefix)
                    if key and not key.endswith("/") and "/." not in f"/{key}":
                        yield StoredObject(key, found["Size"], found["ETag"].strip('"'))

    def read(self, key: str) -> bytes:
        return self._get(key)[0]

    def update(self, key: str, change: Change) -> bool:
        while True:  # each lost race is another writer's progress
            try:
                held, etag = self._get(key)
                data, condition = change(held), {"IfMatch": etag}
            except ObjectMissingError:
                data, condition = change(None), {"IfNoneMatch": "*"}
            if data is None:
                return False
            if self._put(key, data, **condition):
                return True

    def check_writable(self) -> None:
        self._put(".probe", b"")
        if self._put(".probe", b"", IfNoneMatch="*") or self._put(".probe", b"", IfMatch='"0"'):
            raise StorageError("keep a lake at", self.location, "the server ignores conditional writes")

    def delta_options(self) -> dict[str, str]:
        with _explained("reach", self.location):
            credentials = self._session.get_credentials().get_frozen_credentials()
        endpoint, region = self._client.meta.endpoint_url, self._client.meta.region_name
        options = {
            "aws_access_key_id": credentials.access_key,
            "aws_secret_access_key": credentials.secret_key,
            "aws_session_token": credentials.token,
            "aws_region": "us-east-1" if region in (None, "aws-global") else region,
            "aws_endpoint_url": endpoint,
            "aws_allow_http": str(endpoint.startswith("http:")).lower(),
            "aws_conditional_put": "etag",
            "certificate_path": self._session.get_config_variable("ca_bundle") or os.environ.get("REQUESTS_CA_BUNDLE"),
        }
        if PUBLIC_ENDPOINT.fullmatch(endpoint):  # boto3 follows a bucket to its region, and deltalake does not
            options |= {"aws_region": self._bucket_region, "aws_endpoint_url": None}
        elif (self._client.meta.config.s3 or {}).get("addressing_style") == "virtual" or "//s3-fips." in endpoint:
            in_host = endpoint.replace("://", f"://{self.bucket}.", 1)
            options |= {"aws_endpoint_url": in_host, "aws_virtual_hosted_style_request": "true"}
        return {name: value for name, value in options.items() if value}

    @functools.cached_property
    def _bucket_region(self) -> str:
        with _explained("reach", self.location):
            listing = self._client.list_objects_v2(Bucket=self.bucket, Prefix=self.prefix, MaxKeys=1)
        return str(listing["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region", self._client.meta.region_name))

    def _get(self, key: str) -> tuple[bytes, str]:
        tries_left = TRIES
        with _explained("read", self.uri(key)):
            while True:
                response = self._client.get_object(Bucket=self.bucket, Key=self.prefix + key)
                try:
                    return response["Body"].read(), response["ETag"]
                except BotoCoreError:  # boto3 retries a request, but not a body that breaks off
                    tries_left -= 1
                    if not tries_left:
                        raise

    def _put(self, key: str, data: bytes, **condition: str) -> bool:
        with _explained("write", self.uri(key)):
            try:
                self._client.put_object(Bucket=self.bucket, Key=self.prefix + key, Body=data, **condition)
            except ClientError as error:
                if error.response["Error"]["Code"] in LOST_RACE:
                    return False
                raise
        return True


def _aws_environment() -> tuple[tuple[str, str], ...]:
    return tuple((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))


@functools.lru_cache(maxsize=1)
def _connect(environment: tuple[tuple[str, str], ...]) -> tuple[Any, Any]:
    """One session and client for as long as the environment stays the same."""
    core = botocore.session.get_session()
    # Nothing here reads a timestamp, and parsing them is most of the time that a listing takes.
    core.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
    session = boto3.Session(botocore_session=core)
    retries = {"mode": "standard", "total_max_attempts": core.get_config_variable("max_attempts") or TRIES}
    return core, session.client("s3", config=Config(retries=retries, connect_timeout=10, max_pool_connections=16))


@contextmanager
def _explained(verb: str, uri: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response["Error"]["Code"]
        unavailable = error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500
        kind = ObjectMissingError if code == "NoSuchKey" else UnavailableError if unavailable else StorageError
        raise kind(verb, uri, CAUSES.get(code, f"the server answered {code}")) from None
    except NoCredentialsError:
        raise StorageError(verb, uri, "no AWS credentials were found") from None
    except ParamValidationError:
        raise StorageError(verb, uri, "that is not a valid bucket name") from None
    except BotoCoreError as error:
        raise UnavailableError(verb, uri, redact(str(error))) from None
