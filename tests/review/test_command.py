"""`formnlu review` itself: who may reach it, how it stops, and a lake in S3."""

import http.client
import json
import re
import signal
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from tests.review.analyst import FIRST, SECOND, filed, lake_of, land_at
from tests.support.lakes import eventually, fill, notice_pdf, rows

DATES = {"event_date": "2023-07-11", "previous_given_date": "2023-03-21", "previous_notice_date": "2023-03-22"}


@contextmanager
def reviewing(formnlu, lake):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may run under nohup
    process = formnlu.start("review", "--lake", lake, "--author", "Robin")
    signal.signal(signal.SIGHUP, inherited)
    with process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def held(lake):
    return rows(lake, "notices")[0]["held_fields"]


def test_a_save_reaches_the_tables_however_soon_review_is_stopped(tmp_path, formnlu, visit):
    lake = lake_of(tmp_path, filed(tmp_path, SECOND, DATES))
    with reviewing(formnlu, lake) as (process, url):
        analyst = visit(url)
        analyst.at("Event date", "11/07/2023")
        analyst.enter("19/7/23")
        analyst.sees("status", "19/07/2023")  # and it is killed, with no time to do anything
    with reviewing(formnlu, lake) as (process, _):
        assert held(lake) == ["previous_given_date", "previous_notice_date"]
        analyst.enter("28/3/23")
        eventually(lambda: held(lake) == ["previous_notice_date"])  # while review goes on
        analyst.enter("27/3/23")
        analyst.sees("message", "Nothing is held")
        process.send_signal(signal.SIGHUP)  # as when its terminal is closed
        assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
    assert held(lake) == []


def test_a_lake_and_a_source_in_s3(tmp_path, s3_bucket, serve, visit):
    record, lake = filed(tmp_path, FIRST, {"event_date": "2023-03-21"}), f"{s3_bucket}/lake"
    data = (tmp_path / f"notice-{FIRST}.pdf").read_bytes()
    uri = f"{fill(f'{s3_bucket}/inbox', {'a.pdf': data})}/a.pdf"
    land_at(lake, replace(record, file=uri), data)
    server = serve(lake)
    analyst = visit(server.url)
    analyst.at("Event date", "21/03/2023")
    assert analyst.box("crop")
    analyst.enter("27/3/23")
    analyst.sees("message", "Nothing is held")
    server.stop()
    assert (held(lake), str(rows(lake, "notices")[0]["event_date"])) == ([], "2023-03-27")


def test_a_correction_survives_a_new_download_or_the_run_says_that_it_lapsed(tmp_path, formnlu, serve, visit):
    (inbox := tmp_path / "inbox").mkdir()
    lake = lake_of(tmp_path, *(filed(inbox, place, {"signatory_name": "Robin Sample"}) for place in (FIRST, SECOND)))
    server = serve(lake)
    analyst = visit(server.url)
    analyst.at("Signatory name", "Robin Sample")
    for name in ("Second", "First"):
        analyst.enter(name)
    analyst.sees("message", "Nothing is held")
    server.stop()

    first, second = (inbox / f"notice-{place}.pdf" for place in (FIRST, SECOND))
    first.write_bytes(first.read_bytes() + b"% downloaded again\n")
    second.write_bytes(notice_pdf(1))
    run = formnlu("ingest", inbox, "--lake", lake, "--workers", "1", env={"COLUMNS": 400})
    assert re.findall(r"(notice-\d+.pdf) have lapsed", run.stdout + run.stderr) == [second.name]
    analyst = visit(serve(lake).url)
    analyst.find(first.name)
    analyst.cell("signatory_name").click()
    analyst.at("Signatory name", "First")


def test_only_the_page_itself_is_answered_and_only_with_its_token(tmp_path, serve, visit):
    lake = lake_of(tmp_path, filed(tmp_path, FIRST, {"event_date": "2023-03-21"}))
    address = urlsplit(serve(lake).url)
    token = address.query.removeprefix("token=")

    def status(method, path, body=None, token=token, **headers):
        connection = http.client.HTTPConnection(address.hostname, address.port)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body, {"Authorization": f"Bearer {token}", **headers})
        return connection.getresponse().status

    visit(address._replace(query="").geturl()).page.get_by_text("with its token").wait_for()
    (launcher,) = {path.parent for path in (tmp_path / "state").rglob("token")}
    assert launcher.stat().st_mode & 0o077 == 0

    notice_id = rows(lake, "notices")[0]["notice_id"]
    body = json.dumps({"id": notice_id, "revision": 0, "action": "no_notice", "subject": "", "page": 1})
    as_json = {"Content_Type": "application/json"}
    assert (address.hostname, status("GET", "/api/again")) == ("127.0.0.1", 200)
    for wrong in ("", token[:-1], "é"):
        assert status("GET", "/api/again", token=wrong) == status("POST", "/api/change", body, wrong, **as_json) == 403
    assert status("GET", "/api/again", Host=f"other.example:{address.port}") == 403
    assert status("GET", "/api/again", Sec_Fetch_Site="cross-site") == 403
    assert status("POST", "/api/change", body, Origin="http://127.0.0.1:1", **as_json) == 403
    assert status("POST", "/api/change", body, Content_Type="text/plain") == 403
    assert status("POST", "/api/change", "[", **as_json) == status("GET", "/api/next?turn=[1]") == 400
    assert status("GET", "/api/view?id=none-1&path=") == 410
    assert status("GET", f"/api/page?id={notice_id}&number=99") == 400
    assert status("GET", "/server.py") == 404
    assert Journal(Lake.open(lake)).corrections() == []
