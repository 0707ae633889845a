"""`formnlu review` and `formnlu corrections`."""

import getpass
import json
import sys
from typing import Annotated

import typer
from typer import Option

from flows.cli.analyst import FormatOption
from flows.cli.options import LakeOption
from formnlu_core.register.output import Format, print_answer


def register(app: typer.Typer) -> None:
    app.command()(review)
    app.command()(corrections)


def review(
    lake: LakeOption,
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1.", show_default="as last time")] = 0,
    author: Annotated[str | None, Option(help="Who is reviewing.", show_default="your login name")] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Settle held values, and correct published ones, in a local web page."""
    import signal
    import webbrowser
    from contextlib import closing, suppress

    from formnlu_core.lake.lake import Lake
    from formnlu_core.review.desk import Desk
    from formnlu_core.review.server import ReviewServer

    def stop(*_: object) -> None:
        """So that the last corrections still reach the tables. A terminal that closes hangs up more than once."""
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    with closing(Desk(Lake.open(lake), author or getpass.getuser())) as desk, ReviewServer(desk, port) as server:
        print(f"Review at {server.url} (Ctrl+C stops)", flush=True)
        if browser and sys.stdout.isatty():
            webbrowser.open(server.access.launcher(server.url))
        with suppress(KeyboardInterrupt):
            server.serve_forever()


def corrections(
    lake: LakeOption,
    gold: Annotated[bool, Option("--as-gold", help="Print gold for `evaluate`: a JSON line a file.")] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """List what was confirmed or corrected in review, by whom and when."""
    from formnlu_core.lake.journal import Journal
    from formnlu_core.register.database import open_database
    from formnlu_core.review.gold import gold_lines

    with open_database(lake) as database:
        journal = Journal(database.lake)
        if gold:
            for line in gold_lines(journal):
                print(json.dumps(line))
            return
        rows = [
            (
                made.made_at.isoformat(timespec="seconds"),
                made.author,
                made.action.value,
                made.field,
                None if made.value is None else str(made.value),
                made.notice_id,
            )
            for made in journal.corrections()
        ]
        print_answer(database.rows(("made_at", "author", "action", "field", "value", "notice_id"), rows), output)
