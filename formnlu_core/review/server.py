"""Serves the review page on loopback, to that page alone."""

import json
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qsl, urlsplit

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.review.desk import Desk

LARGEST_BODY = 20_000
_STATIC = {
    "/": ("index.html", "text/html; charset=utf-8"),
    "/review.css": ("review.css", "text/css; charset=utf-8"),
    "/review.js": ("review.js", "text/javascript; charset=utf-8"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, desk: Desk, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port") from None
        self.desk = desk
        self.url = f"http://127.0.0.1:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer()

    def do_POST(self) -> None:
        self._answer()

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is kept for what goes wrong."""

    def _answer(self) -> None:
        if not self._is_own_page():
            self._send_json({"error": "Only the review page itself may call this server"}, HTTPStatus.FORBIDDEN)
            return
        try:
            self._route()
        except FormnluError as error:
            wrong_call = isinstance(error, UsageError)
            self._send_json({"error": str(error)}, HTTPStatus.BAD_REQUEST if wrong_call else HTTPStatus.BAD_GATEWAY)

    def _is_own_page(self) -> bool:
        """Any site that is open in the browser can reach loopback, even under a name of its own that points here."""
        host = self.headers["Host"] or ""
        return (
            host.partition(":")[0] in {"127.0.0.1", "localhost"}  # at any port, for the sake of SSH tunnels
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and self.headers.get("Sec-Fetch-Site", "none") in {"none", "same-origin"}
            # No browser sends JSON across origins without asking first, and we never consent.
            and (self.command == "GET" or self.headers.get_content_type() == "application/json")
        )

    def _route(self) -> None:
        desk, url = self.server.desk, urlsplit(self.path)
        given = self._body() if self.command == "POST" else dict(parse_qsl(url.query, keep_blank_values=True))

        def text(name: str) -> str:
            if not isinstance(value := given.get(name), str):
                raise UsageError(f"The request lacks `{name}`")
            return value.encode(errors="replace").decode()

        def number(name: str) -> int:
            if not (text(name).isdecimal() and len(text(name)) < 10):
                raise UsageError(f"`{name}` must be a whole number")
            return int(text(name))

        match self.command, url.path:
            case "GET", path if path in _STATIC:
                name, kind = _STATIC[path]
                self._send(files("formnlu_core.review").joinpath("static", name).read_bytes(), kind)
            case "GET", "/api/queue":
                self._send_json(desk.queue())
            case "GET", "/api/search":
                self._send_json(desk.search(text("text")))
            case "GET", "/api/notice":
                self._send_json(desk.notice(text("id")))
            case "GET", "/api/rows":
                self._send_json(desk.rows(text("id"), text("table"), number("start")))
            case "GET", "/api/page":
                picture, scale = desk.page(text("id"), number("number"))
                self._send(picture, "image/png", Scale=str(scale))
            case "POST", "/api/correct":
                self._send_json(desk.correct(text("id"), text("path"), text("typed")))
            case _:
                self._send_json({"error": f"There is nothing at {url.path}"}, HTTPStatus.NOT_FOUND)

    def _body(self) -> dict[str, object]:
        with suppress(ValueError, RecursionError):
            length = int(self.headers.get("Content-Length", ""))
            if 0 <= length <= LARGEST_BODY and isinstance(body := json.loads(self.rfile.read(length)), dict):
                return body
        raise UsageError(f"The request must be a JSON object of at most {LARGEST_BODY:,} bytes")

    def _send_json(self, value: object, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(json.dumps(value).encode(), "application/json", status)

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK, **headers: str) -> None:
        with suppress(ConnectionError):  # the page has moved on
            self.send_response(status)
            for name, value in {**_HEADERS, **headers, "Content-Type": kind, "Content-Length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
