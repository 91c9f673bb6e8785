"""No ordinary step loses work, or changes anything but what is shown."""

import shutil

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from inpaintkit import files

FIRST, SECOND, THIRD = (100, 100), (300, 100), (300, 220)


def test_work_survives_a_reload_eight_other_pictures_and_a_closed_tab(user, spotted):
    user.open(spotted.path)
    user.fill(FIRST)
    user.drag(SECOND)
    user.press("+")
    view, upload = user.view(), {"name": "a.png", "mimeType": "image/png", "buffer": spotted.path.read_bytes()}
    for _ in range(8):
        assert user.page.request.post(f"{user.address}pictures", multipart={"file": upload}).ok
    user.page.reload()
    user.sees_name("spots.png")
    assert user.view() == view
    assert not user.is_black(FIRST) and user.is_marked(SECOND)

    user.page.goto(user.address)
    user.page.get_by_role("link", name="spots.png").click()
    user.sees_name("spots.png")
    user.press("Control+z", "Control+z")
    assert user.is_black(FIRST) and user.is_marked(FIRST) and not user.is_marked(SECOND)


def test_two_tabs_on_one_picture_show_the_same(user, spotted):
    user.open(spotted.path)
    other = user.new_tab(user.page.url)
    other.fill(FIRST)
    user.page.bring_to_front()
    user.sees_status("Filled")
    assert not user.is_black(FIRST)


def test_undo_never_leads_to_the_picture_before(user, spotted, tmp_path):
    Image.fromarray(spotted.pixels[:, ::-1]).save(tmp_path / "mirror.png")
    user.open(spotted.path)
    user.open(tmp_path / "mirror.png")
    expect(user.button("Undo")).to_be_disabled()
    user.press("Control+z")
    assert user.is_black((100, 220)) and not user.is_black(THIRD)
    user.fill((100, 220))
    changed = np.argwhere((user.downloaded_values() != spotted.pixels[:, ::-1]).any(2))
    assert len(changed) > 100 and np.abs(changed - (220, 100)).max() < 20


def test_a_model_applies_to_the_next_fill_only(user, spotted):
    user.open(spotted.path)
    user.fill(FIRST)
    before = user.downloaded_values()
    user.drag(SECOND)
    user.choose_model("mean")
    user.settle()
    assert user.is_marked(SECOND) and user.is_black(SECOND)
    user.fill()
    expect(user.status).to_contain_text("with mean")
    after = user.downloaded_values()
    assert np.array_equal(after[:, :200], before[:, :200])
    assert len(np.unique(after[95:105, 295:305, 0])) == 1 and after[100, 300, 0] > 100


def test_strokes_drawn_during_a_fill_stay_and_undo_brings_the_others_back(user, spotted, gate):
    user.open(spotted.path)
    user.choose_model("gated")
    user.drag(FIRST)
    user.button("Fill").click()
    expect(user.button("Cancel")).to_be_visible()
    user.drag(SECOND)
    user.drag(THIRD)
    user.press("Control+z")  # takes back that stroke, and leaves the fill running
    gate.set()
    user.sees_status("Filled")
    assert [user.is_marked(each) for each in (FIRST, SECOND, THIRD)] == [False, True, False]
    assert user.is_black(SECOND) and not user.is_black(FIRST)
    user.press("Control+z")
    assert user.is_black(FIRST) and user.is_marked(FIRST) and user.is_marked(SECOND)
    user.press("Control+Shift+z")
    assert not user.is_black(FIRST) and not user.is_marked(FIRST)


def test_strokes_that_fill_at_once_take_turns(user, spotted, gate):
    user.open(spotted.path)
    user.choose_model("gated")
    user.page.locator("#model").click()
    user.page.get_by_label("Fill each stroke at once").check()
    user.press("Escape")
    user.drag(FIRST)
    expect(user.button("Cancel")).to_be_visible()
    user.drag(SECOND)
    gate.set()
    expect(user.button("Fill")).to_be_disabled()
    user.press("Control+z")
    assert not user.is_black(FIRST) and user.is_black(SECOND) and user.is_marked(SECOND)


def test_opening_another_picture_asks_first(user, spotted, tmp_path):
    other = shutil.copy(spotted.path, tmp_path / "other.png")
    user.open(spotted.path)
    user.fill(FIRST)
    user.choose_files(other)
    question = user.page.get_by_role("dialog", name="spots.png has work that is not downloaded.")
    question.get_by_role("button", name="Cancel").click()
    user.sees_name("spots.png")
    assert not user.is_black(FIRST)

    user.choose_files(other)
    with user.page.expect_download() as download:
        user.button("Download first").click()
    user.sees_name("other.png")
    assert files.read_one(user.saved(download.value)).values[100, 100].min() > 50
    user.fill(FIRST)
    user.download()
    user.open(spotted.path)  # nothing is at stake now


def test_a_download_waits_for_the_fill_and_has_the_chosen_format(user, spotted, gate):
    user.open(spotted.path)
    user.choose_model("gated")
    user.drag(FIRST)
    user.button("Fill").click()
    user.page.get_by_label("Save as").select_option(".tif")
    with user.page.expect_download() as download:
        user.button("Download").click()
        gate.set()
    path = user.saved(download.value)
    assert (path.name, Image.open(path).format) == ("spots_filled.tif", "TIFF")
    assert files.read_one(path).values[100, 100].tolist() == [120] * 3
    user.page.get_by_label("Save as").select_option(".jpg")
    assert Image.open(user.download()).format == "JPEG"
    expect(user.status).to_contain_text("lossy")


def test_a_double_click_fills_once(user, spotted):
    user.open(spotted.path)
    user.drag(FIRST)
    user.button("Fill").dblclick()
    user.sees_status("Filled")
    user.press("Control+z")
    assert user.is_black(FIRST)
    expect(user.error).to_be_hidden()


def test_a_slow_model_says_so_and_can_be_cancelled(user, spotted, gate):
    user.open(spotted.path)
    expect(user.page.locator("#model-list label", has=user.page.get_by_text("hr", exact=True))).to_contain_text(
        "553 MB"
    )
    user.drag(FIRST)
    user.choose_model("gated")
    user.press("Enter")
    expect(user.page.get_by_role("progressbar")).to_be_visible()
    user.button("Cancel").click()
    user.sees_status("Cancelled")
    assert user.is_black(FIRST) and user.is_marked(FIRST)
    user.choose_model("telea")
    user.fill()  # while the other is still stuck
    gate.set()
    assert len(np.unique(user.downloaded_values()[95:105, 95:105])) > 1


def test_an_error_names_the_file_and_a_cure_and_leaves_the_picture(user, spotted):
    user.open(spotted.path)
    user.choose_files({"name": "<b>cut.png", "mimeType": "image/png", "buffer": b"not a picture"})
    expect(user.error).to_contain_text("<b>cut.png is not a picture")
    assert "/" not in user.error.inner_text()
    assert user.is_black(FIRST)

    user.press("l")
    user.drag((-9, -9), (409, -9), (409, 309), (-9, 309))
    user.press("Enter")
    expect(user.error).to_contain_text("spots.png: The hole covers 100%")
    expect(user.error).to_contain_text("Erase some of the marks.")
    assert not {"`", "/", "-"} & set(user.error.inner_text())
    assert user.is_marked(FIRST)
