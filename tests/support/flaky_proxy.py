"""Stands between the product and the real S3 server, and spoils the requests that a test chooses."""

import http.client
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STATUSES = {"SlowDown": 503, "InternalError": 500, "AccessDenied": 403}
HANG_UP, CUT_SHORT = "hang up", "cut short"


@contextmanager
def flaky_proxy(endpoint, spoil):
    """Gives its URL. `spoil(method, path)` returns an S3 error code, HANG_UP, CUT_SHORT, or None to let it pass."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fault = spoil(self.command, self.path)
            self.close_connection = fault in (HANG_UP, CUT_SHORT)
            if fault == HANG_UP:
                return
            if fault in STATUSES:
                answer = f"<Error><Code>{fault}</Code></Error>".encode()
                status, headers = STATUSES[fault], [("Content-Length", len(answer))]
            else:
                with closing(http.client.HTTPConnection(endpoint.removeprefix("http://"))) as server:
                    server.request(self.command, self.path, body, dict(self.headers))  # the signed Host header too
                    response = server.getresponse()
                    status, answer = response.status, response.read()
                    headers = [pair for pair in response.getheaders() if pair[0].lower() != "transfer-encoding"]
                    headers += [("Content-Length", len(answer))] if response.chunked else []
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(answer[: len(answer) // 2] if fault == CUT_SHORT else answer)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()
