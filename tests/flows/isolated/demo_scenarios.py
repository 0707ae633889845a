import os
import re
import select
import socket
import sqlite3
from contextlib import closing

from tests.support.lakes import complaints, rows


def test_the_demo_needs_no_server_and_is_a_quiet_prefect_flow(formnlu, tmp_path):
    # Left to their defaults, and given a home and a proxy of their own, the libraries must use neither.
    defaults = dict.fromkeys(
        name for name in os.environ if re.search("TELEMETRY|TRACK|ANALYTICS|STATS|^CI$|^XDG", name)
    )
    (tmp_path / "home").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        watched = {"HOME": tmp_path / "home", "https_proxy": url, "http_proxy": url, "no_proxy": "127.0.0.1"}
        own_server = {"PREFECT_API_URL": None, "PREFECT_HOME": tmp_path / "prefect"}
        done = formnlu("demo", cwd=tmp_path, env=defaults | watched | own_server)
        assert select.select([proxy], [], [], 0)[0] == []
    assert list((tmp_path / "home").rglob("*")) == []
    assert complaints(done.stderr) == ""
    lake = tmp_path / "formnlu-demo" / "lake"
    assert {row["carrier"] for row in rows(lake, "documents")} == {"digital", "scanned"}
    assert len(rows(lake, "notices")) == 12
    assert all(row["company_name"] in done.stdout for row in rows(lake, "notices") if row["company_name"])

    with closing(sqlite3.connect(tmp_path / "prefect" / "prefect.db")) as database:
        runs = database.execute("select name, state_type from task_run").fetchall()
        [(artifact,)] = database.execute("select data from artifact").fetchall()
    tasks = {"fetch", "render", "layout", "ocr", "extract", "normalise", "land", "publish"}
    assert {(name.rpartition("-")[0], state) for name, state in runs} == {(task, "COMPLETED") for task in tasks}
    assert "Read 12 documents" in artifact
