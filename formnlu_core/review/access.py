"""The page's address. Its token keeps other users of the machine out."""

import hashlib
import html
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

_LIFETIME = 24 * 60 * 60  # seconds, after which the next start makes a new token


class Access:
    """A lake's token and port outlast a restart, so that a page that is still open carries on."""

    def __init__(self, location: str) -> None:
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        self._folder = state / "formnlu" / "review" / hashlib.sha256(location.encode()).hexdigest()[:16]
        self.token, self.last_port = "", 0
        with suppress(OSError, ValueError):
            if time.time() - (self._folder / "token").stat().st_mtime < _LIFETIME:
                self.token = (self._folder / "token").read_text()
            self.last_port = int((self._folder / "port").read_text())
        if not self.token:
            self.token = secrets.token_urlsafe(24)
            self._keep("token", self.token)

    def admits(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(errors="replace"), self.token.encode())

    def listening(self, port: int) -> str:
        """The address to open."""
        self._keep("port", str(port))
        return f"http://127.0.0.1:{port}/?token={self.token}"

    def launcher(self, url: str) -> str:
        """The URI of a private file that leads to the address. Anyone can read a browser's command line."""
        self._keep("open.html", f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">')
        return (self._folder / "open.html").as_uri()

    def _keep(self, name: str, text: str) -> None:
        with suppress(OSError):  # with no home to write to, the address holds for this run alone
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._folder / name).write_text(text)
