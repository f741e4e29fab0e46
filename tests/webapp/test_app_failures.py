"""The app's process and its workers: start-up, signals, a full disk and internal errors."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import url2pathname

import pytest
import synthetic_corpora
from app_driver import (
    create_study,
    expect_visible_error,
    list_worker_ids,
    send_request,
    wait_for_study,
    wait_until,
)
from playwright.sync_api import expect

ESSAYS = {"essays.csv": synthetic_corpora.generate_essays(authors=8).write_csv()}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It uses /proc and prlimit")


def start_study(app, title):
    """Create and run a study, and return its name once its worker reports progress."""
    name = create_study(app, title, ESSAYS, {"rater": "none", "top": 5})
    assert send_request(app, "POST", f"studies/{name}/run")[0] == 200
    wait_until(lambda: "done" in send_request(app, "GET", f"studies/{name}")[1]["job"])
    return name


def test_browser_gets_a_private_file_instead_of_the_token(start_app, open_page, tmp_path):
    record = tmp_path / "argument.txt"
    preamble = (
        f"import pathlib, webbrowser\nwebbrowser.open = pathlib.Path({str(record)!r}).write_text"
    )
    app = start_app(tmp_path / "studies", "--browser", preamble=preamble)
    argument = wait_until(lambda: record.exists() and record.read_text())
    assert app.link.split("/")[3] not in argument
    redirect_file = Path(url2pathname(argument, require_scheme=True))
    assert os.name == "nt" or redirect_file.parent.stat().st_mode & 0o077 == 0
    page = open_page(app.link).context.new_page()
    page.goto(argument)
    expect(page.get_by_text("Your studies")).to_be_visible()
    app.send_signal(signal.SIGINT)
    assert app.wait() == 0
    assert not redirect_file.parent.exists()


def test_second_app_is_refused_until_the_first_has_died(start_app, tmp_path):
    first = start_app(tmp_path / "studies")
    second = start_app(tmp_path / "studies/../studies", stderr=subprocess.PIPE)
    assert second.link == ""
    assert second.wait() == 1
    assert f"Another Lexiscope app is using {first.studies}" in second.stderr.read()
    first.kill()
    first.wait()
    assert start_app(first.studies).link.startswith("http")


@linux_only
@pytest.mark.parametrize("is_cancelled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_full_disk_gives_an_error_and_the_study_runs_again(start_app, tmp_path, is_cancelled):
    import resource

    app = start_app(tmp_path / "studies", stderr=subprocess.DEVNULL)

    def limit_file_size(size):
        for process_id in (app.pid, *list_worker_ids(app)):
            resource.prlimit(process_id, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    name = start_study(app, "Full")
    limit_file_size(0)
    if is_cancelled:
        send_request(app, "DELETE", f"studies/{name}/run")
    study = wait_for_study(app, name)
    assert study["state"] == "draft"
    assert "File too large" in study["problem"]["message"]
    limit_file_size(resource.RLIM_INFINITY)
    assert send_request(app, "POST", f"studies/{name}/run")[0] == 200
    assert wait_for_study(app, name)["state"] == "done"


@linux_only
@pytest.mark.slow
def test_killed_worker_is_listed_as_failed_and_resumes(app, open_page):
    name = start_study(app, "Killed")
    for process_id in list_worker_ids(app):
        os.kill(process_id, signal.SIGKILL)
    wait_for_study(app, name)
    page = open_page(app.link, height=800)
    assert "failed" in page.locator("#studies tr", has_text="Killed").inner_text()
    page.get_by_role("link", name="Killed").click()
    expect_visible_error(page, "to resume")
    page.locator("#start").click()
    page.wait_for_selector("#overview svg")


@linux_only
def test_killed_idle_worker_does_not_fail_the_next_job(app):
    create_study(app, "Before", ESSAYS)
    for process_id in list_worker_ids(app):
        os.kill(process_id, signal.SIGKILL)
    wait_until(lambda: not list_worker_ids(app))
    assert wait_for_study(app, create_study(app, "After", ESSAYS))["problem"] is None


@linux_only
def test_interrupt_that_reaches_the_worker_does_not_fail_the_study(start_app, tmp_path):
    """A Windows console sends Ctrl+C to every process that is attached to it."""
    app = start_app(tmp_path / "studies")
    name = start_study(app, "Interrupted")
    for process_id in list_worker_ids(app):
        os.kill(process_id, signal.SIGINT)
    assert wait_for_study(app, name)["state"] == "done"


def test_internal_error_is_a_logged_server_error(start_app, tmp_path):
    preamble = "import lexiscope\nlexiscope.find = lambda *_, **__: {}['missing key']"
    app = start_app(tmp_path / "studies", preamble=preamble, stderr=subprocess.PIPE)
    name = send_request(app, "POST", "studies", {"verb": "compare", "title": "Error"})[1]
    status, body = send_request(app, "GET", f"studies/{name}/matches.csv?query=bank")
    assert status == 500
    assert "KeyError" in body["error"]
    for method, path, invalid_body in [
        ("POST", "studies", {"verb": "compare"}),
        ("POST", "studies", b"{"),
        ("PUT", f"studies/{name}", {"choices": [], "inputs": []}),
        ("GET", f"studies/{name}/word", None),
    ]:
        assert send_request(app, method, path, invalid_body)[0] == 400
    app.terminate()
    log = app.stderr.read()
    assert log.count("Traceback") == 1
    assert "KeyError: 'missing key'" in log
