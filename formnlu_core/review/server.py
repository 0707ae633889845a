"""Serves the review page on loopback, to that page alone."""

import json
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import PurePath
from urllib.parse import parse_qsl, urlsplit

import msgspec

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.review.access import Access
from formnlu_core.review.desk import Desk
from formnlu_core.review.edits import ConflictError, UnconfirmedError
from formnlu_core.review.files import GoneError
from formnlu_core.review.queue import Turn

LARGEST_BODY = 20_000
_KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATIC = {f"/{file.name}": file for file in files("formnlu_core.review").joinpath("static").iterdir()}
_STATUSES = {
    ConflictError: HTTPStatus.CONFLICT,
    UnconfirmedError: HTTPStatus.PRECONDITION_REQUIRED,
    GoneError: HTTPStatus.GONE,
    UsageError: HTTPStatus.BAD_REQUEST,
    FormnluError: HTTPStatus.BAD_GATEWAY,
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_JSON = msgspec.json.Encoder(enc_hook=float)  # a box may hold numpy's scalars


class ReviewServer(ThreadingHTTPServer):
    request_queue_size = 64  # a browser asks for all the page's modules at once

    def __init__(self, desk: Desk, port: int = 0) -> None:
        """With no port given, it takes the one that it had last time, or else any."""
        self.desk, self.access = desk, Access(desk.location)
        for choice in [port] if port else [self.access.last_port, 0]:
            try:
                super().__init__(("127.0.0.1", choice), _Handler)
            except OSError as error:
                cause = error.strerror
                continue
            self.url = self.access.listening(self.server_port)
            return
        raise UsageError(f"Cannot listen on port {port}: {cause}. Choose another with --port")


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._answer()

    def do_POST(self) -> None:
        self._answer()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is kept for what goes wrong."""

    def _answer(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        if refusal := self._refusal(url.path, query):
            self._send_json({"error": refusal}, HTTPStatus.FORBIDDEN)
        elif self.command == "GET" and (file := _STATIC.get("/index.html" if url.path == "/" else url.path)):
            self._send(file.read_bytes(), f"{_KINDS[PurePath(file.name).suffix]}; charset=utf-8")
        else:
            try:
                self._route(url.path, self._body() if self.command == "POST" else dict(query))
            except FormnluError as error:
                status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
                self._send_json({"error": str(error)}, status)

    def _refusal(self, path: str, query: dict[str, str]) -> str | None:
        """Any user of the machine can reach loopback. So can any site in the browser, even under a name of its own."""
        host = self.headers["Host"] or ""
        is_own_page = (
            host.partition(":")[0] in {"127.0.0.1", "localhost"}  # at any port, for the sake of SSH tunnels
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and (path == "/" or self.headers.get("Sec-Fetch-Site", "none") in {"none", "same-origin"})
            # No browser sends JSON across origins without asking first, and we never consent.
            and (self.command == "GET" or self.headers.get_content_type() == "application/json")
        )
        if not is_own_page:
            return "Only the review page itself may call this server"
        token = query.get("token") or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.server.access.admits(token) or (path in _STATIC and self.command == "GET"):  # those hold no data
            return None
        return "Open the whole address that `formnlu review` printed, with its token"

    def _route(self, path: str, given: dict[str, object]) -> None:
        desk = self.server.desk

        def text(name: str) -> str:
            if not isinstance(value := given.get(name), str):
                raise UsageError(f"The request lacks `{name}`")
            return value.encode(errors="replace").decode()

        def number(name: str) -> int:
            if not ((digits := str(given.get(name))).isdecimal() and len(digits) < 10):
                raise UsageError(f"`{name}` must be a whole number")
            return int(digits)

        def flag(name: str) -> bool:
            return given.get(name) in (True, "true")

        answer: object
        match self.command, path:
            case "GET", "/api/page":
                picture, scale = desk.page(text("id"), number("number"))
                self._send(picture, "image/png", Scale=str(scale))
                return
            case "GET", "/api/next":
                answer = desk.next(Turn.decode(text("turn")), flag("skip"))
            case "GET", "/api/again":
                answer = desk.again()
            case "GET", "/api/view":
                answer = desk.view(text("id"), text("path"))
            case "GET", "/api/context":
                answer = desk.context(text("id"))
            case "GET", "/api/search":
                answer = desk.lookups.search(text("text"))
            case "GET", "/api/unread":
                answer = desk.lookups.unread()
            case "POST", "/api/save":
                answer = desk.save(text("id"), text("path"), text("stamp"), text("typed"), flag("sure"), flag("all"))
            case "POST", "/api/change":
                answer = desk.change(text("id"), text("revision"), text("action"), text("subject"), number("page"))
            case _:
                self._send_json({"error": f"There is nothing at {path}"}, HTTPStatus.NOT_FOUND)
                return
        self._send_json(answer)

    def _body(self) -> dict[str, object]:
        with suppress(ValueError, RecursionError):
            length = int(self.headers.get("Content-Length", ""))
            if 0 <= length <= LARGEST_BODY and isinstance(body := json.loads(self.rfile.read(length)), dict):
                return body
        raise UsageError(f"The request must be a JSON object of at most {LARGEST_BODY:,} bytes")

    def _send_json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(_JSON.encode(value), "application/json", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK, **headers: str) -> None:
        with suppress(ConnectionError):  # the page has moved on
            self.send_response(status)
            for name, value in {**_HEADERS, **headers, "Content-Type": kind, "Content-Length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
