"""A server, a real browser, and a user who works the page. Nothing here waits for a length of time."""

import os
import shutil
import sys
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from inpaintkit import files, registry
from inpaintkit.interfaces import Fill, Finder, Method, Region
from inpaintkit.ui import serving

PATIENCE = 120_000
OFFLINE = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
expect.set_options(timeout=PATIENCE)


class Gated(Method):
    """Fills with a grey that tells its seed, once the test opens the gate."""

    varies, gate = True, Event()

    def fill(self, task):
        self.gate.wait()
        return Fill(np.full_like(task.image, (120 + 10 * task.seed) / 255))


class Dark(Finder):
    def find(self, values, sensitivity):
        return [Region("spot", values.max(2) == 0)]


@pytest.fixture(scope="module")
def address():
    register = registry.Register("tests")
    register("method", "gated", "Waits for the test", "page_parts:Gated")
    register("finder", "dark", "Finds what is black", "page_parts:Dark")
    entries = (*registry._all_entries(), *register.entries)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "page_parts", SimpleNamespace(Gated=Gated, Dark=Dark))
        patch.setattr(registry, "_all_entries", lambda: entries)
        with serving("telea", port=0) as url:
            yield url


@pytest.fixture
def gate():
    Gated.gate.clear()
    yield Gated.gate
    Gated.gate.set()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as driver:
        yield (browser := driver.chromium.launch(executable_path=chromium, args=OFFLINE))
        browser.close()


@pytest.fixture
def spotted(tmp_path):
    """A noisy picture with black spots around (100, 100), (300, 100) and (300, 220)."""
    pixels = np.random.default_rng(0).integers(100, 200, (300, 400, 3), np.uint8)
    for x, y in (100, 100), (300, 100), (300, 220):
        pixels[y - 5 : y + 5, x - 5 : x + 5] = 0
    Image.fromarray(pixels).save(tmp_path / "spots.png")
    return SimpleNamespace(path=tmp_path / "spots.png", pixels=pixels)


@pytest.fixture
def user(address, browser, tmp_path):
    """A script's error, or a request for anything but our server, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1300, "height": 540}), []
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("request", lambda request: address in request.url or faults.append(request.url))
    user = User(context.new_page(), address, tmp_path)
    yield user
    for key in user.page.evaluate("Object.keys(localStorage)"):
        context.request.delete(f"{address}pictures/{key.partition(':')[2]}")
    context.close()
    assert not faults


class User:
    """Points are in the picture's own pixels."""

    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder
        self.status, self.error = page.locator("#status"), page.locator("#error")
        page.goto(address)
        expect(page.locator("#start:visible, #facts:not(:empty)")).to_be_visible()

    def new_tab(self, address=None):
        return User(self.page.context.new_page(), address or self.address, self.folder)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose_files(self, files):
        with self.page.expect_file_chooser() as chooser:
            self.button("Open").click()
        chooser.value.set_files(files)

    def open(self, path, *companions):
        self.choose_files([path, *companions])
        self.sees_name(path.name)

    def sees_name(self, name):
        expect(self.page.locator("#facts")).to_contain_text(name)
        self.settle()

    def settle(self):
        """Until the server has answered every order, and the page has drawn the answer."""
        self._evaluate("editor.picture.send('look')")
        expect(self.page.locator("#picture")).to_have_attribute("aria-busy", "false")

    def choose_model(self, name):
        self.page.locator("#model").click()
        self.page.locator("#model-list").get_by_text(name, exact=True).click()

    def point_at(self, point):
        box = self.page.locator("#picture").bounding_box()
        self.page.mouse.move(*np.add(self._on_canvas(point), (box["x"], box["y"])).tolist())

    def drag(self, first, *others):
        self.point_at(first)
        self.page.mouse.down()
        for point in others:
            self.point_at(point)
        self.page.mouse.up()

    def fill(self, *points):
        if points:
            self.drag(*points)
        self.button("Fill").click()
        self.sees_status("Filled")

    def sees_status(self, text):
        expect(self.status).to_contain_text(text)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def colour(self, point, layer="#picture"):
        """The RGBA that the screen shows at the middle of a pixel."""
        script = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
        return self.page.locator(layer).evaluate(script, [int(at) for at in self._on_canvas(np.add(point, 0.5))])

    def is_black(self, point):
        return max(self.colour(point)[:3]) < 30

    def is_marked(self, point):
        return self.colour(point, "#marks")[3] > 0

    def view(self):
        return self._evaluate("[editor.view.scale, ...editor.view.origin]")

    def saved(self, download):
        download.save_as(path := Path(self.folder, "downloads", download.suggested_filename))
        return path

    def download(self):
        with self.page.expect_download() as download:
            self.button("Download").click()
        return self.saved(download.value)

    def downloaded_values(self):
        return files.read_one(self.download()).values

    def _on_canvas(self, point):
        scale, *origin = self.view()
        return np.multiply(point, scale) + origin

    def _evaluate(self, expression):
        return self.page.evaluate(f"import('./editor.js').then(({{ editor }}) => {expression})")
