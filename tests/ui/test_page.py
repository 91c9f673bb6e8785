"""The page, used as a person would, in a real browser."""

import json
import re
import shutil
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import imagecodecs
import numpy as np
import pytest

from inpaintkit.ui import serving

playwright = pytest.importorskip("playwright.sync_api")
pytest.importorskip("gradio")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.filterwarnings("ignore:::gradio")
expect = playwright.expect
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def address():
    with serving("telea") as url:
        yield url


@pytest.fixture
def page(address):
    """Requests for anything but our server are stopped, and fail the test."""
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    elsewhere = []

    def stop(route):
        elsewhere.append(route.request.url)
        route.abort()

    offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=offline)
        page = browser.new_page(viewport={"width": 1000, "height": 560})
        page.set_default_timeout(60_000)
        # Without a graphics card, the editor's 60 frames a second would take a whole core.
        page.add_init_script("window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 150)")
        page.route(lambda url: url.startswith("http") and not url.startswith(address), stop)
        page.goto(address)
        yield page
        browser.close()
    assert not elsewhere


def test_the_server_is_for_this_computer_alone(address):
    server = urlsplit(address)
    assert server.hostname == "127.0.0.1"
    connection = HTTPConnection(server.hostname, server.port)
    connection.request("GET", "/config")
    assert json.load(connection.getresponse())["analytics_enabled"] is False
    connection.request("GET", "/config", headers={"Host": "another.example"})
    assert connection.getresponse().status == 400
    connection.close()


def test_a_port_in_use_is_named(address, cli):
    result = cli("ui", "--model=telea", "--no-browser", "--port", urlsplit(address).port)
    assert result.exit_code == 1
    assert "--port" in result.stderr


def open_picture(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a picture").click()
    chooser.value.set_files(path)


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_text("Download", exact=True).click()
    assert download.value.suggested_filename == "scan_filled.png"
    return imagecodecs.png_decode(Path(download.value.path()).read_bytes())


def test_brush_fill_switch_models_download_and_undo(page, tmp_path):
    status = page.locator("#status textarea, #status input")
    open_picture(page, {"name": "<b>cut.png", "mimeType": "image/png", "buffer": b"not a picture"})
    expect(page.get_by_text("is not a picture")).to_be_visible()

    scan = np.repeat(np.linspace(20_000, 50_000, 1800).astype(np.uint16)[None, :, None], 900, 0).repeat(3, 2)
    scan[440:460, 880:920] = 0
    imagecodecs.imwrite(tmp_path / "scan.png", scan)
    open_picture(page, tmp_path / "scan.png")
    expect(status).to_have_value(re.compile("1800x900 pixels of uint16"))
    expect(page.locator("#compare img").first).to_be_visible()
    page.locator("#editor").get_by_label("Brush", exact=True).wait_for()
    page.wait_for_timeout(2000)  # the editor gives no sign of having drawn the picture
    box = page.locator("#editor canvas").first.bounding_box()
    assert box["width"] < 500
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x - 20, y)
    page.mouse.down()
    page.mouse.move(x + 20, y, steps=2)
    page.mouse.up()
    page.get_by_role("button", name="Fill", exact=True).click()
    expect(status).to_have_value(re.compile("Filled .* with telea"))
    first = downloaded(page)
    assert (first.shape, first.dtype) == (scan.shape, scan.dtype)
    assert first.min() >= 20_000
    assert 0 < (first != scan).mean() < 0.02

    page.get_by_label("Model").click()
    page.get_by_role("option", name="mean").click()
    expect(status).to_have_value(re.compile("again with mean"))
    assert len(np.unique(downloaded(page)[440:460, 880:920])) == 1 < len(np.unique(first[440:460, 880:920]))

    page.get_by_role("button", name="Undo fill").click()
    expect(status).to_have_value("Took back the last fill.")
    expect(page.get_by_role("button", name="Undo fill")).to_be_disabled()
