"""Keeps credentials out of messages, which end up in logs and tables."""

import os
import re

SECRET_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "PREFECT_API_KEY")
URL_LOGIN = re.compile(r"(?<=://)[^/@\s]*:[^@\s]*@")
# deltalake colours its errors wherever they are going, and with RUST_BACKTRACE set adds the stack.
DECORATION = re.compile(r"\x1b\[[0-9;]*m|\n +0: .*", re.DOTALL)
# S3's error bodies repeat the key and the signature of the request.
ERROR_BODY = re.compile(r"<(AWSAccessKeyId|StringToSign|SignatureProvided|CanonicalRequest|Token-0)>.*", re.DOTALL)


def redact(message: str) -> str:
    """Another library's message, on one plain line and without secrets."""
    message = DECORATION.sub("", message)
    for name in SECRET_VARIABLES:
        if len(secret := os.environ.get(name, "")) >= 8:
            message = message.replace(secret, "***")
    return " ".join(ERROR_BODY.sub("", URL_LOGIN.sub("***@", message)).split())
