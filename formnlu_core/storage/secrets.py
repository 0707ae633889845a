"""Keeps credentials out of messages, which end up in logs and tables."""

import os
import re

SECRET_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "PREFECT_API_KEY")
URL_LOGIN = re.compile(r"(?<=://)[^/@\s]*:[^@\s]*@")
# S3's error bodies repeat the key and the signature of the request.
ERROR_BODY = re.compile(r"<(AWSAccessKeyId|StringToSign|SignatureProvided|CanonicalRequest|Token-0)>.*", re.DOTALL)


def redact(message: str) -> str:
    """Another library's message, on one line and without secrets."""
    for name in SECRET_VARIABLES:
        if len(secret := os.environ.get(name, "")) >= 8:
            message = message.replace(secret, "***")
    return " ".join(ERROR_BODY.sub("", URL_LOGIN.sub("***@", message)).split())
