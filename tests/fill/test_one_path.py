"""A picture, a board and a log give the same pixels through every door."""

import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import httpx
import numpy as np
import pytest
import tifffile
from PIL import Image

import inpaintkit
from inpaintkit import InpaintError, files, registry
from inpaintkit.bench.contenders import Runner
from inpaintkit.bench.suite import Selection, Suite
from inpaintkit.train import Recipe
from inpaintkit.train.examples import Examples
from inpaintkit.ui import serving

ROWS, COLUMNS = np.indices((96, 128))
HOLE = (abs(ROWS - 40) < 12) & (abs(COLUMNS - 24) < 14)


@pytest.fixture(params=["picture", "board", "log"])
def case(request, texture):
    """A file in in/, its mask in masks/, and the options that it needs."""
    Path("in").mkdir()
    Path("masks").mkdir()
    Image.fromarray(HOLE).save("masks/a-mask.png")
    if request.param == "log":
        table = np.column_stack([2000 + np.arange(96) / 10, 10 ** (4 * texture(96, 128, 1))])
        np.savetxt(
            "in/a.csv", table, "%.6f", ",", header=",".join(["DEPTH", *(f"R_{n}" for n in range(128))]), comments=""
        )
        return Path("in/a.csv"), {}
    pixels = np.where(COLUMNS[..., None] < 20, 12, 150 + 80 * texture(96, 128)).astype(np.uint8)
    Image.fromarray(pixels).save("in/a.png")
    return Path("in/a.png"), {"domain": "wood"} if request.param == "board" else {}


def through_the_page(path, folder, options):
    """The requests that the page makes for a lasso around HOLE, Fill and Download."""
    lasso = {"kind": "hole", "size": 0, "paths": [[(11.5, 29.5), (37.5, 29.5), (37.5, 51.5), (11.5, 51.5)]]}
    with serving(port=0) as address, httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
        key = client.post("pictures", files={"file": (path.name, path.read_bytes())}).json()["key"]
        for action in "mark", "fill", "write":
            order = {"action": action, "stroke": lasso, "suffix": path.suffix, **options}
            while (state := client.post(f"pictures/{key}", json=order).json())["job"]:
                order = {"action": "wait"}
        content = client.get(f"pictures/{key}/download").content
    if state["written"].endswith(".zip"):
        content = ZipFile(BytesIO(content)).read(f"{path.stem}_filled{path.suffix}")
    folder.mkdir()
    (folder / path.name).write_bytes(content)


@pytest.mark.parametrize("model", ["telea", None])
def test_every_door_gives_the_same_pixels(case, cli, model):
    path, options = case
    named = options | ({"model": model} if model else {})
    expected = inpaintkit.inpaint(path, "masks/a-mask.png", **named)
    assert not np.array_equal(expected, files.read_one(path).values)

    flags = [f"--{name}={value}" for name, value in named.items()]
    assert cli("fill", path, "--mask=masks", "-o", "command", *flags).exit_code == 0
    inpaintkit.fill_file(path, "file", HOLE, **named)
    inpaintkit.fill_files("in", "batch", "masks", **named)
    through_the_page(path, Path("page"), named)
    for door in "command", "file", "batch", "page":
        np.testing.assert_allclose(files.read_one(Path(door, path.name)).values, expected, atol=1e-6, rtol=0)
    if model is None:
        return
    loaded = inpaintkit.from_pretrained(model)
    assert np.array_equal(loaded.inpaint(path, HOLE, **options), expected)
    (picture,) = Suite("in", Selection(masks="masks", **options)).pictures(0)
    assert np.array_equal(Runner(loaded).fill(picture, "own")[0], picture.shown(expected))


def test_training_takes_no_mask_for_a_picture_and_scales_as_filling_does(texture):
    Path("in").mkdir()
    for name in "abc":
        Image.fromarray((20000 + 30000 * texture(64, 64, 1)).astype(np.uint16)).save(f"in/{name}.png")
        Image.fromarray(HOLE[:64, :64]).save(f"in/{name}-mask.png")
    stage = {"steps": 1, "losses": [{"name": "l1"}]}
    examples = Examples(
        Recipe.parse({"generator": {"name": "tmgan"}, "data": [{"name": "in"}], "stages": [stage]}, ""), None
    )
    assert {item.name for item in examples.training_items[0] + examples.validation_items[0]} == {
        "a.png",
        "b.png",
        "c.png",
    }
    truth = examples.training(32, 0).truth
    assert (truth.min(), truth.max()) == (0, 1)


def test_a_method_runs_without_torch(photo):
    command = [sys.executable, "-X", "importtime", "-m", "inpaintkit", "fill", "photo.png", "--mask=mask.png"]
    imports = subprocess.run([*command, "--model=telea", "-o", "a.png"], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in imports.stderr.splitlines()}
    assert "cv2" in imported and "torch" not in imported


def test_a_terrain_model_is_no_log_and_keeps_its_outside(fill, texture):
    heights = (10 ** (3 * texture(96, 128, 1))).astype("f4")
    outside = ROWS + COLUMNS > 170
    tags = [(33550, "d", 3, (1, 1, 0), True), (42113, "s", 0, "-32767", True)]
    tifffile.imwrite("land.tif", np.where(HOLE | outside, np.float32(-32767), heights), extratags=tags)
    assert "log space" not in fill("land.tif", "void.tif")
    assert np.array_equal(tifffile.imread("void.tif") < 0, outside)
    assert not list(Path().glob("*.mask.png"))
    fill("land.tif", "all.tif", fill_outside=True)
    assert tifffile.imread("all.tif").min() > 0


def test_every_pixel_of_a_nodata_colour_is_filled_in_a_picture(fill, photo, load):
    photo[2:10, 2:10] = photo[30:36] = photo[44, 5] = 255, 0, 255
    Image.fromarray(photo).save("keyed.png")
    fill("keyed.png", "out.png", nodata="255,0,255")
    assert not (load("out.png") == (255, 0, 255)).all(2).any()
    assert np.array_equal(inpaintkit.inpaint(photo, nodata=(255, 0, 255), model="telea"), load("out.png"))


@pytest.mark.parametrize(("names", "domain"), [("crack\nLive_Knot", "Wood"), ("crack\nscratch", "Picture")])
def test_labels_with_knots_choose_the_wood_domain(photo, names, domain):
    from inpaintkit.fill import Options, Pipeline

    Path("photo.txt").write_text("0 0.5 0.5 0.2 0.2")
    Path("classes.txt").write_text(names)
    assert type(Pipeline(Options()).plan(files.read_one(Path("photo.png")), "photo.txt").domain).__name__ == domain


def test_an_unknown_option_or_detail_is_an_error(photo, hole):
    with pytest.raises(InpaintError, match="Did you mean 'depth'"):
        inpaintkit.inpaint(photo, hole, dept=(1, 2))
    with pytest.raises(InpaintError, match="no detail 'sufixes'"):
        registry.Register("mine")("format", "mine", "", "mine:Mine", sufixes=[".x"])
