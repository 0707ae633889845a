"""MinIO on loopback, for the tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen


def find_minio():
    return shutil.which("minio", path=f"{Path(__file__).parents[2] / '.tools' / 'bin'}{os.pathsep}{os.environ['PATH']}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_minio(minio, folder, tls=False):
    """Gives the AWS variables that lead to it, and its process."""
    trust = {"AWS_CA_BUNDLE": _certify(folder / "certs")} if tls else {}
    address, user, password = f"127.0.0.1:{free_port()}", f"user{secrets.token_hex(6)}", secrets.token_hex(16)
    quiet = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    quick = {"MINIO_SCANNER_SPEED": "slowest", "MINIO_API_ODIRECT": "off", "MINIO_CI_CD": "on"}
    with subprocess.Popen(
        [minio, "server", "--quiet", "--address", address, "--certs-dir", folder / "certs", folder / "data"],
        env={"HOME": str(folder), "MINIO_ROOT_USER": user, "MINIO_ROOT_PASSWORD": password, **quiet, **quick},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            url = f"http{'s' * tls}://{address}"
            _wait_until_ready(f"{url}/minio/health/cluster", trust.get("AWS_CA_BUNDLE"))
            environment = {
                "AWS_ENDPOINT_URL": url,
                **trust,
                "AWS_ACCESS_KEY_ID": user,
                "AWS_SECRET_ACCESS_KEY": password,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
            }
            yield environment, server
        finally:
            server.kill()


def client(environment, service="s3"):
    import boto3

    return boto3.client(
        service,
        endpoint_url=environment["AWS_ENDPOINT_URL"],
        aws_access_key_id=environment["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=environment["AWS_SECRET_ACCESS_KEY"],
        region_name=environment["AWS_DEFAULT_REGION"],
        verify=environment.get("AWS_CA_BUNDLE"),
    )


def _certify(folder):
    """Has a new authority certify the server. Gives a bundle in which, as in a firm's, it is not the only one."""
    folder.mkdir()

    def issue(certificate, key, *options):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        command += ["-subj", f"/CN={certificate}", "-out", certificate, "-keyout", key, *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return (folder / certificate).read_text()

    signing = ["-addext", "keyUsage=critical,keyCertSign"]
    (folder / "bundle.pem").write_text(issue("other.pem", "other.key") + issue("ca.pem", "ca.key", *signing))
    of_a_server = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
    issue("public.crt", "private.key", "-CA", "ca.pem", "-CAkey", "ca.key", *of_a_server)
    return str(folder / "bundle.pem")


def _wait_until_ready(url, authorities):
    context = ssl.create_default_context(cafile=authorities) if authorities else None
    for _ in range(600):
        with suppress(OSError), urlopen(url, timeout=5, context=context):
            return
        time.sleep(0.1)
    raise RuntimeError("MinIO did not start")
