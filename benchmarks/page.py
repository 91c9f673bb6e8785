"""Time the page in Chromium, from a press of Fill until the result is drawn, against the fill itself.

python benchmarks/page.py [--model MODEL] [--megapixels 24] [--fills 9]

The picture is synthetic wood, and each hole is one stroke. The figures are medians of wall time.
"""

import shutil
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import numpy as np
from jobs import scan
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from inpaintkit import from_pretrained
from inpaintkit.fill import Pipeline
from inpaintkit.ui import serving

PRESS_FILL = """() => new Promise((resolve) => {
    const [picture, status] = ["#picture", "#status"].map((name) => document.querySelector(name));
    const start = performance.now();
    new MutationObserver((_, observer) => {
        if (picture.ariaBusy === "true" || !status.textContent.startsWith("Filled")) return;
        observer.disconnect();
        setTimeout(() => resolve(performance.now() - start));  // after this frame has been handed to the screen
    }).observe(picture, { attributes: true });
    document.querySelector("[data-command=fill]").click();
})"""


def timing(owner, name, spent):
    original = getattr(owner, name)

    def timed(*arguments, **options):
        start = time.perf_counter()
        result = original(*arguments, **options)
        spent[owner] += 1000 * (time.perf_counter() - start)
        return result

    return patch.object(owner, name, timed)


def settle(page):
    expect(page.locator("#picture")).to_have_attribute("aria-busy", "false")
    page.wait_for_timeout(300)  # a hand takes this long to reach the button


@click.command(help=__doc__)
@click.option("--model", help="[default: the default model]")
@click.option("--megapixels", default=24.0, show_default=True)
@click.option("--fills", default=9, show_default=True)
def main(model, megapixels, fills):
    loaded, spent, height = from_pretrained(model), Counter(), round((megapixels * 1e6 / 1.5) ** 0.5)
    expect.set_options(timeout=300_000)
    with (
        TemporaryDirectory() as folder,
        serving(loaded, port=0) as address,
        sync_playwright() as driver,
        timing(Pipeline, "plan", spent),
        timing(Pipeline, "fill", spent),
        timing(loaded.method, "fill", spent),
    ):
        Image.fromarray(scan(height, height * 3 // 2, seed=0)).save(path := Path(folder, "scan.jpg"))
        offline = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.goto(address)
        expect(page.locator("#start")).to_be_visible()
        start = time.perf_counter()
        page.set_input_files("#file", path)
        expect(page.locator("#facts")).to_contain_text(path.name)
        expect(page.locator("#picture")).to_have_attribute("aria-busy", "false")
        print(f"{megapixels:g} megapixels open in {time.perf_counter() - start:.1f} s; fills with {loaded.name}:")
        for view in "Fit", "1:1":
            page.get_by_role("button", name=view).click()
            rows = []
            for x, y in np.random.default_rng(0).integers((300, 200), (1000, 700), (fills + 1, 2)).tolist():
                page.mouse.move(x, y)
                page.mouse.down()
                page.mouse.move(x + 40, y + 10)
                page.mouse.up()
                settle(page)
                spent.clear()
                whole = page.evaluate(PRESS_FILL)
                rows.append(
                    [whole, spent[loaded.method], spent[Pipeline] - spent[loaded.method], whole - spent[Pipeline]]
                )
            whole, method, pipeline, own = np.median(rows[1:], 0)  # the first may compile
            print(f"{view:4} {whole:5.0f} ms: the model {method:.0f}, the pipeline {pipeline:.0f}, the page {own:.0f}")


if __name__ == "__main__":
    main()
