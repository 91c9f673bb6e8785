import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from inpaintkit import InpaintError, fill_files
from inpaintkit.batch.job import Job


@pytest.fixture
def folders(photo, hole):
    """Four pictures in boards/, whose masks in masks/ are each named in another way."""
    Path("boards").mkdir()
    Path("masks").mkdir()
    for picture, mask in (
        ("a.png", "a.png"),
        ("b.TIF", "b_mask.png"),
        ("c.1.jpg", "C.1_Mask.tif"),
        ("d.png", "d.png.bmp"),
    ):
        Image.fromarray(photo).save(f"boards/{picture}")
        Image.fromarray(hole).save(f"masks/{mask}")
    Path("boards/._a.png").write_bytes(b"left by macOS")
    Path("boards/notes.doc").write_bytes(b"no picture")


@pytest.fixture
def run(cli):
    return lambda *more, inputs=("boards",): cli("fill", *inputs, "--mask=masks", "--model=telea", "-o", "out", *more)


def names(folder="out"):
    return sorted(path.name for path in Path(folder).glob("[!.]*"))


def test_masks_pair_by_stem_and_formats_are_kept(folders, run, load):
    result = run()
    assert result.exit_code == 0
    assert names() == ["a.png", "b.TIF", "c.1.jpg", "d.png"]
    assert all(load(f"out/{name}").min() > 50 for name in names())
    assert result.stdout.count("192 pixels filled") == 4


def test_format_and_side_outputs(folders, run):
    assert run("--format=png", "--preview=views", inputs=["boards/b.TIF", "boards/c.1.jpg"]).exit_code == 0
    assert names() == ["b.png", "c.1.png"]
    assert names("views") == ["b.png.png", "c.1.png.png"]


def test_bad_unpaired_and_ambiguous_files_are_named_and_the_rest_done(folders, run):
    Path("boards/a.png").write_bytes(b"broken")
    Path("masks/b_mask.png").rename("masks/stray.png")
    shutil.copy("mask.png", "masks/c.1.png")
    result = run()
    assert result.exit_code == 1
    for message in "a.png is not a picture", "b.TIF has no mask", "c.1.jpg has several masks", "stray.png", "3 of 4":
        assert message in result.stderr
    assert names() == ["d.png"]
    batch = fill_files("boards", "again", "masks", model="telea")
    assert {path.name for path in batch.failures} == {"a.png", "b.TIF", "c.1.jpg"}
    assert [done.output for done in batch.results] == [Path("again/d.png")]


def test_a_notice_names_its_file(folders, run):
    Image.new("L", (64, 48)).save("masks/a.png")
    assert "a.png: There is nothing to fill" in run().stderr


def test_an_interrupted_run_goes_on(folders, run, monkeypatch):
    def interrupted(job, *arguments, fill=Job.fill):
        if job.path.name == "c.1.jpg":
            raise KeyboardInterrupt
        fill(job, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Job, "fill", interrupted)
        assert run().exit_code != 0
    assert names() == ["a.png", "b.TIF"]
    first = Path("out/a.png").stat()
    result = run()
    assert result.exit_code == 0
    assert "Skipped 2" in result.stderr
    assert len(names()) == 4
    assert Path("out/a.png").stat().st_ino == first.st_ino
    assert run("--overwrite").stdout.count("filled") == 4


@pytest.mark.parametrize("change", ["input", "mask", "option", "model", "output"])
def test_only_the_same_jobs_outputs_pass_for_done(folders, run, photo, hole, change):
    run()
    changed = {
        "input": ("boards/a.png", photo[::-1]),
        "mask": ("masks/a.png", hole[::-1]),
        "output": ("out/a.png", photo),
    }
    if change in changed:
        Image.fromarray(changed[change][1]).save(changed[change][0])
    os.utime("out/a.png", (2e9, 2e9))
    before = Path("out/a.png").read_bytes()
    result = run(*{"option": ["--grow=1"], "model": ["--model=mean"]}.get(change, []))
    assert result.exit_code == 1
    assert "a.png exists. Add --overwrite" in result.stderr
    assert ("Skipped 3" in result.stderr) == (change in changed)
    assert Path("out/a.png").read_bytes() == before


def test_copied_inputs_and_outputs_still_pass_for_done(folders, run):
    run()
    os.utime("out/a.png", (0, 0))
    assert "Skipped 4" in run().stderr


def test_files_that_no_format_reads_are_named(folders, run):
    said = run().stderr
    assert "notes.doc" in said and "._a.png" not in said


@pytest.mark.parametrize("masks", ["boards", "masks"])
def test_a_picture_named_like_a_label_is_not_its_neighbours_mask(photo, hole, masks):
    Path("boards").mkdir()
    Path("masks").mkdir()
    for name in "board.png", "board_l.png":
        Image.fromarray(photo).save(f"boards/{name}")
    Image.fromarray(hole).save("boards/board_l_mask.png" if masks == "boards" else "masks/board_l.png")
    batch = fill_files("boards", "out", masks, model="telea")
    assert "has no mask" in batch.failures[Path("boards/board.png")]
    assert names() == ["board_l.png"]


def test_inputs_are_not_taken_for_results(folders):
    batch = fill_files("boards", "boards", "masks", model="telea")
    assert len(batch.failures) == 4
    assert all("`overwrite=True`" in reason for reason in batch.failures.values())


def test_two_inputs_never_share_an_output(folders):
    shutil.copy("photo.png", "a.png")
    batch = fill_files(["boards", "a.png"], "out", "mask.png", model="telea", overwrite=True)
    assert set(batch.failures) == {Path("a.png"), Path("boards/a.png")}
    assert len(batch.results) == 3


def test_masks_may_lie_among_the_pictures(photo):
    Path("mask.png").rename("photo_mask.png")
    batch = fill_files(".", "out", ".", model="telea")
    assert not batch.failures
    assert names() == ["photo.png"]


def test_progress_runs_to_the_end(folders):
    steps = []
    fill_files("boards", "out", "masks", model="telea", progress=lambda done, total: steps.append(done / total))
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == (0.25, 1)


def test_several_files_need_a_folder(folders):
    with pytest.raises(InpaintError, match="into a folder"):
        fill_files("boards", "one.png", "masks", model="telea")


def test_a_logs_companion_is_written_and_is_no_input(texture, load):
    values = texture(channels=1)
    values[:, 20:26] = np.nan
    Path("logs").mkdir()
    np.save("logs/well.npy", values)
    fill_files("logs", "once", model="telea")
    assert np.array_equal(load("once/well.npy.mask.png"), np.isnan(values))
    batch = fill_files("once", "twice", model="telea")
    assert (len(batch.results), batch.failures) == (1, {})


def test_an_edited_class_list_makes_another_job(photo):
    for folder in "boards", "labels":
        Path(folder).mkdir()
    Image.fromarray(photo).save("boards/a.png")
    Path("labels/a.txt").write_text("0 0.3 0.3 0.2 0.2\n1 0.7 0.7 0.2 0.2\n")

    def fill(names):
        Path("classes.txt").write_text(names)
        return fill_files("boards", "out", mask="labels", classes=["stain"], model="mean")

    assert not fill("stain\ncrack").skipped
    assert fill("stain\ncrack\n").skipped
    edited = fill("crack\nstain")
    assert edited.failures and not edited.skipped
