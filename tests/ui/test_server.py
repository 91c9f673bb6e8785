"""The server's guards and its end. Every request goes to a server that the test has started."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from inpaintkit.ui import server


def ask(address, method, path, body=None, **headers):
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")


def upload(address, name, content, **headers):
    head = f'--edge\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    body = head.encode() + content + b"\r\n--edge--\r\n"
    return ask(address, "POST", "/pictures", body, Content_Type="multipart/form-data; boundary=edge", **headers)


@pytest.fixture
def order(address, spotted):
    path = "/pictures/" + json.loads(upload(address, "spots.png", spotted.path.read_bytes())[1])["key"]
    yield lambda **body: ask(address, "POST", path, json.dumps(body))
    assert ask(address, "DELETE", path)[0] == 200
    assert ask(address, "POST", path, '{"action": "look"}')[0] == 404


def test_only_the_page_itself_may_ask(address, spotted):
    assert urlsplit(address).hostname == "127.0.0.1"
    assert ask(address, "GET", "/", Host="another.example")[0] == 403
    assert ask(address, "GET", "/", Sec_Fetch_Site="cross-site")[0] == 200
    assert ask(address, "GET", "/choices", Sec_Fetch_Site="same-site")[0] == 403
    for origin, status in ("http://another.example", 403), ("null", 403), (address.rstrip("/"), 200):
        assert upload(address, "a.png", spotted.path.read_bytes(), Origin=origin)[0] == status


def test_uploads_are_limited_before_they_are_read(address, spotted, monkeypatch):
    assert upload(address, "a.png", b"", Content_Length=server.LARGEST_UPLOAD + 1)[0] == 413
    monkeypatch.setattr(server, "MOST_OPEN", 0)
    status, text = upload(address, "a.png", spotted.path.read_bytes())
    assert status == 400 and "Close some" in text


@pytest.mark.parametrize(
    ("name", "said"),
    [("../../a.png", "a.png is empty."), ("..", "picture is empty."), ("a`grow`. b.png", "a`grow`. b.png is empty.")],
)
def test_a_files_name_stays_a_name(address, name, said):
    assert upload(address, name, b"") == (400, said)


def test_orders_are_checked(order, tmp_path):
    assert order(action="fill", model=str(tmp_path))[1].startswith("spots.png: No installed plugin has a model")
    assert order(action="find", finder=str(tmp_path))[0] == 400
    assert order(action="write", suffix="/../a.png")[0] == 400
    for paths in [], [[]], [[[1e30, 0]]], [[[float("nan"), 0]]]:
        assert order(action="mark", stroke={"kind": "hole", "size": 5, "paths": paths})[0] == 400
    status, state = order(action="mark", stroke={"kind": "hole", "size": 5, "paths": [[[-50, 900]]]})
    assert status == 200 and not json.loads(state)["undo"]


def test_a_port_in_use_is_named(address, cli):
    result = cli("ui", "--no-browser", "--port", urlsplit(address).port)
    assert result.exit_code == 1 and "--port" in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="Windows ends a process without a signal")
def test_sigterm_deletes_the_copies(spotted, tmp_path):
    command = [sys.executable, "-m", "inpaintkit", "ui", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": tmp_path}) as process:
        try:
            assert upload(process.stdout.readline().strip(), "a.png", spotted.path.read_bytes())[0] == 200
            assert list(tmp_path.glob("inpaintkit-*/*/a.png"))
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0 and not list(tmp_path.glob("inpaintkit-*"))
