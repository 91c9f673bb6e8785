"""The view and the tools, in a real browser."""

from zipfile import ZipFile

import numpy as np
import tifffile
from PIL import Image
from playwright.sync_api import expect

from inpaintkit import files

FIRST, SECOND, THIRD = (100, 100), (300, 100), (300, 220)


def test_the_wheel_zooms_to_the_files_own_pixels_and_a_fill_keeps_the_view(user, tmp_path):
    pixels = np.random.default_rng(0).integers(100, 200, (1500, 2000, 3), np.uint8)
    pixels[1000:1010, 1500:1510] = 0
    Image.fromarray(pixels).save(tmp_path / "large.bmp")
    user.open(tmp_path / "large.bmp")
    zoom = user.page.get_by_label("Zoom", exact=True)
    fitted = zoom.inner_text()
    user.point_at((1505, 1005))
    user.page.mouse.wheel(0, -900)
    expect(zoom).not_to_have_text(fitted)
    user.press("1")
    view, fetched = user.view(), []
    assert view[0] == 1
    assert all(user.colour((x, 990))[:3] == pixels[990, x].tolist() for x in (1500, 1535, 1536))

    user.page.on("request", lambda request: request.method == "GET" and fetched.append(request.url))
    user.press(*"[" * 7)
    user.fill((1505, 1005))
    assert user.view() == view and not user.is_black((1505, 1005))
    assert [url.partition("/current/")[2] for url in fetched] == ["0/5/3"]
    user.page.keyboard.down("o")
    user.settle()
    assert user.is_black((1505, 1005))
    user.page.keyboard.up("o")
    user.page.keyboard.down(" ")
    user.drag((1505, 1005), (1405, 1005))
    user.settle()
    assert user.view() == [1, view[1] - 100, view[2]] and not user.is_black((1505, 1005))
    user.press("0")
    user.press("Control+z")
    assert max(user.colour((1505, 1005))[:3]) < 90


def test_a_picture_looks_as_in_a_viewer_whether_chosen_dropped_or_pasted(user, tmp_path):
    def hand_over(path, event):
        script = f"""([name, bytes]) => {{
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            dispatchEvent({event});
        }}"""
        user.page.evaluate(script, [path.name, list(path.read_bytes())])
        user.sees_name(path.name)

    Image.new("CMYK", (16, 16), (0, 255, 255, 0)).save(tmp_path / "print.tif")
    user.open(tmp_path / "print.tif")
    assert user.colour((8, 8)) == [255, 0, 0, 255]
    tifffile.imwrite(tmp_path / "fax.tif", np.full((16, 16), 5, np.uint8), photometric="miniswhite")
    hand_over(tmp_path / "fax.tif", "new DragEvent('drop', { dataTransfer: files })")
    assert user.colour((8, 8)) == [250, 250, 250, 255]
    Image.new("RGBA", (16, 16), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    hand_over(tmp_path / "clear.png", "new ClipboardEvent('paste', { clipboardData: files })")
    assert min(user.colour((8, 8))) >= 200


def test_lasso_eraser_and_found_marks_say_what_is_filled(user, spotted):
    user.open(spotted.path)
    user.button("Find defects in dark").click()
    user.sees_status("Marked the defects")
    assert user.is_marked(SECOND) and user.is_black(SECOND)
    user.press("e")
    user.drag(SECOND)
    user.press("l")
    user.drag((20, 200), (120, 200), (20, 280))
    user.fill()
    changed = (user.downloaded_values() != spotted.pixels).any(2)
    assert changed[95:105, 95:105].all() and changed[215:225, 295:305].all() and not changed[:150, 150:].any()
    assert changed[203:230, 23:60].all() and not changed[255:, 70:150].any()


def test_try_another_replaces_the_last_fill_and_copies_nothing_that_is_avoided(user, spotted, gate):
    gate.set()
    user.open(spotted.path)
    user.choose_model("gated")
    user.fill(FIRST)
    user.press("b", "r")
    user.sees_status("Filled")
    assert user.colour(FIRST)[0] == 130
    user.press("Control+z")
    assert user.colour(FIRST)[0] == 120

    red = spotted.pixels.copy()
    red[:, 200:] = 255, 0, 0
    Image.fromarray(red).save(path := spotted.path.with_name("red.png"))
    user.choose_files(path)
    user.button("Discard it").click()
    user.sees_name("red.png")
    user.choose_model("mean")
    user.fill((180, 150))
    assert np.ptp(user.colour((180, 150))[:3]) > 50
    user.press("a", *"]" * 9)
    user.drag((290, 0), (290, 300))
    user.button("Try another").click()
    user.sees_status("Filled")
    assert np.ptp(user.colour((180, 150))[:3]) < 5 and user.is_marked((290, 150))


def test_in_the_tiled_view_a_stroke_and_its_fill_cross_the_seam(user, tmp_path):
    ramp = np.tile(np.linspace(50, 250, 200).astype(np.uint8), (200, 1))
    Image.fromarray(ramp).save(tmp_path / "ramp.png")
    user.open(tmp_path / "ramp.png")
    user.choose_model("linear")
    user.press("t")
    assert abs(user.colour((250, 100))[0] - int(ramp[0, 50])) <= 2
    user.fill((200, 60), (200, 140))
    filled = user.downloaded_values().astype(int)
    assert abs(filled[100, 0] - filled[100, -1]) < 15
    assert np.array_equal(filled[:40], ramp[:40])


def test_a_long_log_opens_at_its_top_and_comes_back_with_all_its_estimates_marked(user, tmp_path):
    log = np.random.default_rng(0).normal(50, 5, (70_000, 16)).astype(np.float32)
    log[:300, 4:6] = np.nan
    np.save(tmp_path / "well.npy", log)
    user.open(tmp_path / "well.npy")
    assert user.view()[0] > 1 and 0 <= user.view()[2] < 50
    user.choose_model("linear")
    user.press("End")
    user.point_at((3.5, 69_999.5))
    expect(user.page.locator("#where")).to_have_text("Column 3, row 69999")
    user.press("Home")
    user.fill((12, 10))
    user.button("Fill gaps").click()
    user.sees_status("Filled 600 pixels")
    expect(user.button("Fill gaps")).to_be_hidden()
    ZipFile(user.download()).extractall(tmp_path)
    filled, companion = tmp_path / "well_filled.npy", tmp_path / "well_filled.npy.mask.png"
    estimated = files.hole_from(companion, log.shape)
    assert np.array_equal(estimated, np.load(filled) != log) and estimated[10, 12]

    user.open(filled, companion)
    user.fill((12, 16))
    ZipFile(user.download()).extractall(tmp_path)
    again = files.hole_from(tmp_path / "well_filled_filled.npy.mask.png", log.shape)
    assert again[estimated].all() and again[16, 12] and not estimated[16, 12]


def test_a_file_with_several_images_asks_which(user, tmp_path):
    names = ["DEPTH", *(f"{image}_{sector}" for image in ("AMP", "RES") for sector in range(8))]
    table = np.column_stack([np.arange(20), np.random.default_rng(0).random((20, 16))])
    np.savetxt(tmp_path / "two.csv", table, "%.3f", ",", header=",".join(names), comments="")
    user.choose_files(tmp_path / "two.csv")
    question = user.page.get_by_role("dialog")
    expect(question).to_contain_text("AMP, RES")
    assert "`" not in question.inner_text()
    question.get_by_role("textbox").fill("res")
    user.page.keyboard.press("Enter")
    user.sees_name("two.csv, 8")
