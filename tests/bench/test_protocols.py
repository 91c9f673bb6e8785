import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inpaintkit import InpaintError, registry
from inpaintkit.bench.suite import Selection, Suite, general_protocols
from inpaintkit.datasets import crops
from inpaintkit.files.journal import digest
from inpaintkit.interfaces import Protocol, Raster

# A protocol whose holes change needs a new version, and a new line here.
HOLES = {
    "sample-v1": "1c3e34bfbfbb305c",
    "dtd-v1": "1c3e34bfbfbb305c",
    "rectangles-v1": "1c3e34bfbfbb305c",
    "places2-v1": "0401c103170b2bd3",
    "veneer-v1": "0401c103170b2bd3",
    "borehole-v1": "c717cbcc8600876e",
    "strips-v1": "c717cbcc8600876e",
    "coverage-v1": "69ccfa55cf629be2",
    "walls-v1": "7d4aa999f06dbbb0",
    "square-v1": "6cf0aa6f4c87b65e",
    "strokes-v1": "5b38955352f40e2f",
}


def every(dataset, **selection):
    suite = Suite(dataset, Selection(**selection))
    return {picture.name: picture for index in range(len(suite.items)) for picture in suite.pictures(index)}


def protocols():
    built_in = [entry for entry in registry.entries("dataset") if entry.package == "inpaintkit"]
    declared = [protocol for entry in built_in for protocol in entry.load().protocols]
    return {f"{protocol.name}-v{protocol.version}": protocol for protocol in (*declared, *general_protocols())}


@pytest.mark.parametrize("name", protocols())
def test_a_protocol_keeps_its_holes_and_their_shares(name, tmp_path, monkeypatch):
    protocol = protocols()[name]
    monkeypatch.setattr("inpaintkit.datasets.Folder.protocols", (protocol,))
    Image.new("L", (256, 256)).save(tmp_path / "a.png")
    holes = every(tmp_path)["a.png"].holes.values()
    assert all(low <= hole.mean() <= high for hole, (low, high) in zip(holes, protocol.bins, strict=True))
    assert digest(*holes) == HOLES[name]


def test_a_hole_depends_on_the_seed_and_the_image_alone(pictures):
    before, few, reseeded = every(pictures), every(pictures, limit=3), every(pictures, seed=1)
    (pictures / "0.png").unlink()
    moved = every(pictures.rename(pictures.with_name("elsewhere")))
    assert (len(few), len(moved)) == (3, 7)
    assert all(picture.fingerprint == before[picture.name].fingerprint for picture in (*few.values(), *moved.values()))
    assert len({digest(*each.holes.values()) for each in (*before.values(), *reseeded.values())}) == 16


@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 5), st.booleans())
def test_crops_are_rgb_and_never_overlap(height, width, channels, resize):
    raster = Raster(np.zeros((height, width, channels), np.uint8))
    cut = crops.squares(crops.shrunk(raster, 32) if resize else raster, 32, not resize, None).values()
    shapes = [crops.eight_bits(raster, None)(crop.values).shape for crop in cut]
    assert 0 < sum(tall * wide for tall, wide, _ in shapes) <= height * width
    assert set(shapes) == {(min(height, 32), min(width, 32), 3)}


def test_a_log_is_tiled_and_its_empty_rows_left_out(tmp_path):
    log = np.random.default_rng(0).normal(50, 9, (256, 24))
    log[:64], log[:, 3] = np.nan, np.nan
    np.save(tmp_path / "well.npy", log)
    tiles = every(tmp_path, size=64)
    assert list(tiles) == ["well.npy@64,0", "well.npy@128,0", "well.npy@192,0"]
    assert not any(hole[:, 3].any() for tile in tiles.values() for hole in tile.holes.values())
    assert len(every(tmp_path, size=64, limit=2)) == 2


def test_own_masks_are_paired_by_name_or_dealt_out(pictures, tmp_path):
    (masks := tmp_path / "masks").mkdir()
    hole = np.zeros((40, 48), bool)
    hole[10:20, 4:24] = True
    Image.fromarray(hole).resize((96, 80)).save(masks / "any.png")
    assert all(np.array_equal(picture.holes["own"], hole) for picture in every(pictures, masks=masks).values())
    Image.fromarray(~hole).save(masks / "3_mask.png")
    with pytest.raises(InpaintError, match="has no mask"):
        every(pictures, masks=masks)
    for number in set(range(8)) - {3}:
        Image.fromarray(hole).save(masks / f"{number}.png")
    paired = every(pictures, masks=masks, size=16)
    assert np.array_equal(paired["3.png"].holes["own"], ~hole)
    assert np.array_equal(paired["4.png"].holes["own"], hole)


@pytest.mark.parametrize(("folder", "name"), [("masks", "masks/0.png"), (".", "0_mask.png")])
def test_masks_among_the_images_are_not_taken_for_images(pictures, folder, name):
    (pictures / folder).mkdir(exist_ok=True)
    Image.fromarray(np.eye(40, 48, dtype=bool)).save(pictures / name)
    suite = Suite(pictures, Selection(masks=pictures / folder))
    names = [item.name for item in suite.items]
    assert len(names) == 8
    assert next(suite.pictures(names.index("0.png"))).holes["own"].sum() == 40
    with pytest.raises(InpaintError, match="has no mask"):
        next(suite.pictures(names.index("1.png")))


def test_nodata_reaches_a_named_dataset(tmp_path):
    (tmp_path / "borehole" / "test").mkdir(parents=True)
    np.save(tmp_path / "borehole" / "test" / "well.npy", np.tile(np.arange(32.0), (32, 1)))
    assert every("borehole", data_root=tmp_path, nodata=5)["well.npy"].missing.sum() == 32


def test_a_protocol_with_unknown_holes_is_named(pictures, monkeypatch):
    monkeypatch.setattr("inpaintkit.datasets.Folder.protocols", (Protocol("mine", 1, "stroke"),))
    with pytest.raises(InpaintError, match="Did you mean 'strokes'"):
        Suite(pictures, Selection())


def test_an_unknown_protocol_is_named():
    with pytest.raises(InpaintError, match="Did you mean 'strokes-v1'"):
        Suite("sample", Selection(protocol="strokes-v2"))
