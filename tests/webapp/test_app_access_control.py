"""The app serves only its own pages, and accesses only its own studies."""

import json
import re
import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from lexiscope.encoding.models.checkpoints import PINNED_MODELS, find_checkpoint, list_weight_files
from lexiscope.webapp.uploads import MAX_STUDY_BYTES


@pytest.fixture(scope="module")
def app(start_app, tmp_path_factory):
    return start_app(tmp_path_factory.mktemp("guards") / "studies")


@pytest.fixture(scope="module")
def send_raw_request(app):
    """Return a function that sends a request and returns the status and the body.

    A path that starts with a slash is sent without the token.
    """
    link = urlsplit(app.link)

    def request(method, path, body=None, **headers):
        connection = HTTPConnection(link.netloc)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path if path[:1] == "/" else link.path + path, body, headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    return request


@pytest.fixture
def study_path(send_raw_request):
    name = json.loads(
        send_raw_request("POST", "studies", {"verb": "compare", "title": "../../mine"})[1]
    )
    return f"studies/{name}"


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the kernel's table of sockets")
def test_server_listens_only_on_loopback(app):
    port = int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/[\w-]{32}/", app.link)[1])
    rows = (line.split() for table in Path("/proc/net").glob("tcp*") for line in table.open())
    addresses = [row[1] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"]
    assert addresses == [f"0100007F:{port:04X}"]


def test_wrong_token_host_or_origin_is_rejected(app, send_raw_request):
    link = urlsplit(app.link)
    assert send_raw_request("GET", "studies", Origin=f"http://{link.netloc}")[0] == 200
    for path in ("/", "/studies", f"{link.path[:-2]}/studies", "/%C3%A9/studies"):
        status, body = send_raw_request("GET", path)
        assert status == 403 and link.path[1:-1] not in body
    for host in ("rebound.test", f"rebound.test:{link.port}", "127.0.0.1:1"):
        assert send_raw_request("GET", "studies", Host=host)[0] == 403
    for origin in ("null", "http://other.test", "http://127.0.0.1:1"):
        assert send_raw_request("POST", "demo", Origin=origin)[0] == 403
    assert not list(app.studies.glob("*demo"))


@pytest.mark.parametrize("name", ["../../../out.txt", "/out.txt", "a/../../out.txt", "", "a\0b"])
def test_upload_path_cannot_escape_the_study(app, send_raw_request, study_path, name):
    assert send_raw_request("PUT", f"{study_path}/drops/1?file={quote(name)}", "text")[0] == 400
    assert not list(app.studies.parent.rglob("out.txt"))


def test_files_outside_the_study_are_inaccessible(app, send_raw_request, study_path):
    (secret := app.studies.parent / "secret.csv").write_text("text\nsecret words\n")
    (results := app.studies.parent / study_path / "results").mkdir()
    (results / "link.csv").symlink_to(secret)
    for path in ("files/link.csv", "files/../../../secret.csv", "files/..%2Fstudy.json"):
        assert send_raw_request("GET", f"{study_path}/{path}")[0] == 404
    assert (
        send_raw_request("GET", "studies/../report")[0]
        == send_raw_request("DELETE", "studies/..")[0]
        == 404
    )
    for name in ("metadata", "words", "model", "out", "rater", "top"):
        assert (
            send_raw_request("PUT", study_path, {"choices": {name: str(secret)}, "inputs": []})[0]
            == 400
        )
    assert send_raw_request("DELETE", f"{study_path}/inputs?file={quote(str(secret))}")[0] == 200
    assert secret.exists()


def test_imported_study_cannot_reference_external_paths(app, send_raw_request, study_path):
    study_file = app.studies.parent / study_path / "study.json"
    original = json.loads(study_file.read_text())
    for change in ({"inputs": [{"name": "../x"}]}, {"choices": {"out": "/"}}, {"version": 99}):
        study_file.write_text(json.dumps(original | change))
        assert send_raw_request("GET", study_path)[0] == 400
        assert send_raw_request("GET", "studies")[0] == 200


def test_upload_is_size_limited_and_atomic(app, send_raw_request, study_path):
    directory = app.studies.parent / study_path
    assert send_raw_request("PUT", f"{study_path}/drops/1?file=texts/a.txt", "A text.")[0] == 200
    for size in (MAX_STUDY_BYTES - 1, MAX_STUDY_BYTES + 1):
        assert (
            send_raw_request(
                "PUT", f"{study_path}/drops/1?file=b", **{"Content-Length": str(size)}
            )[0]
            == 413
        )
    assert send_raw_request("POST", f"{study_path}/drops/1", {"files": 2})[0] == 400
    assert not list(directory.rglob("a.txt"))
    for upload_id in (2, 3):  # the second has the same name, and replaces nothing
        send_raw_request("PUT", f"{study_path}/drops/{upload_id}?file=a.txt", f"Text {upload_id}.")
        send_raw_request("POST", f"{study_path}/drops/{upload_id}", {"files": 1})
    assert sorted(path.read_text() for path in (directory / "inputs").iterdir()) == [
        "Text 2.",
        "Text 3.",
    ]


def test_files_with_one_name_in_one_upload_are_both_kept(app, send_raw_request, study_path):
    for text in ("One.", "Two."):
        assert send_raw_request("PUT", f"{study_path}/drops/1?file=a.txt", text)[0] == 200
    assert send_raw_request("POST", f"{study_path}/drops/1", {"files": 2})[0] == 200
    files = (app.studies.parent / study_path / "inputs").rglob("*.txt")
    assert sorted(path.read_text() for path in files) == ["One.", "Two."]


def test_port_in_use_is_reported(app, cli):
    port = urlsplit(app.link).port
    assert f"--port {port} is in use" in cli("app", "--port", port, "--studies", ".", fails=True)


@pytest.mark.usefixtures("data_dir")
def test_stated_download_size_matches_the_weights():
    name = "distilbert/distilbert-base-uncased"
    size = sum(file.stat().st_size for file in list_weight_files(find_checkpoint(name).directory))
    assert round(size / 1e6) == PINNED_MODELS[name].megabytes
