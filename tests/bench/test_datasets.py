import io
import tarfile
from pathlib import Path
from urllib.error import URLError

import numpy as np
import pytest
from PIL import Image

from inpaintkit import InpaintError, datasets
from inpaintkit.datasets import crops
from inpaintkit.interfaces import Raster


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (20, 20), "tan").save(root / name)


def names(*arguments):
    return [item.name for item in datasets.items(*arguments)]


@pytest.mark.parametrize("name", ["sample", "synthetic"])
def test_embedded_datasets_load_and_keep_their_splits_apart(name):
    train, test = (datasets.items(name, split) for split in ("train", "test"))
    assert not {item.source for item in train} & {item.source for item in test}
    assert all(item.load().values.std() > 1 for item in test + train[:4])
    assert np.array_equal(test[-1].load().values, test[-1].load().values)


@pytest.mark.parametrize(("name", "count"), [("dtd", 340), ("places2", 46), ("veneer", 106), ("borehole", 3)])
def test_real_subsets(name, count, data_root):
    train, test = (datasets.items(name, split, data_root) for split in ("train", "test"))
    assert len(test) == count
    assert not {item.source for item in train} & {item.source for item in test}
    assert crops.eight_bits(raster := test[0].load(), None)(raster.values).shape[2] == 3


def test_official_layouts(tmp_path):
    make(tmp_path / "places2", "val_256/Places365_val_00000001.jpg", "data_256_standard/a/airfield/00000001.jpg")
    make(tmp_path / "veneer" / "Wood Dataset", "Train/1/7.jpg", "Train/2/7.jpg", "Test/3_12.jpg")
    assert names("places2", "test", tmp_path) == ["Places365_val_00000001.jpg"]
    assert names("places2", "train", tmp_path) == ["a/airfield/00000001.jpg"]
    assert names("veneer", "train", tmp_path) == ["1/7.jpg", "2/7.jpg"]
    assert datasets.find("veneer", tmp_path).subset("test") == "WOOD-AUTH Test"


def test_crops_of_one_frame_share_a_source(tmp_path):
    make(tmp_path / "veneer" / "train", "vsb_1-0.jpg", "vsb_1-1.jpg", "vsb_2-0.jpg")
    assert [item.source for item in datasets.items("veneer", "train", tmp_path)] == ["vsb_1", "vsb_1", "vsb_2"]


def test_download_unpacks_dtd_where_the_loader_looks(tmp_path, monkeypatch, cli):
    make(tmp_path / "dtd" / "images", "banded/a.jpg")
    (tmp_path / "dtd" / "labels").mkdir()
    for split in ("train1", "val1", "test1"):
        (tmp_path / "dtd" / "labels" / f"{split}.txt").write_text("banded/a.jpg\n")
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
        tar.add(tmp_path / "dtd", "dtd")
    monkeypatch.setattr("torchvision.datasets.utils._get_redirect_url", lambda url, **_: url)
    monkeypatch.setattr("torchvision.datasets.utils.check_md5", lambda *_: True)
    monkeypatch.setattr(
        "torchvision.datasets.utils._urlretrieve", lambda _, to: Path(to).write_bytes(archive.getvalue())
    )
    assert cli("download", "dtd", "--data-root", tmp_path / "data").exit_code == 0
    assert datasets.items("dtd", "test", tmp_path / "data")[0].load().values.shape == (20, 20, 3)
    assert "1 of 47 classes" in datasets.find("dtd", tmp_path / "data").subset("test")


def test_a_missing_dataset_says_where_to_get_it_and_on_what_terms(tmp_path, monkeypatch):
    def offline(*_, **__):
        raise URLError("no route")

    monkeypatch.setattr("torchvision.datasets.places365.download_and_extract_archive", offline)
    with pytest.raises(InpaintError, match=r"`data_root`.*robots\.ox\.ac\.uk.*research"):
        datasets.items("dtd", "test")
    with pytest.raises(InpaintError, match=r"no route.*non-commercial"):
        datasets.download("places2", tmp_path)
    with pytest.raises(InpaintError, match=r"no automatic download.*zenodo"):
        datasets.download("veneer", tmp_path)
    with pytest.raises(InpaintError, match="Did you mean 'veneer'"):
        datasets.items("veneers", "test")


def test_a_folder_leaves_out_masks_and_hidden_files_and_keeps_its_own_split(tmp_path):
    make(tmp_path / "plain", "a.PNG", "a_mask.png", "a.mask.png", "._a.png", ".cache/b.png", "deep/gas_mask.jpg")
    make(tmp_path / "split", "train/a.png", "test/b.png")
    assert names("plain", "train", tmp_path) == names(tmp_path / "plain", "test") == ["a.PNG", "deep/gas_mask.jpg"]
    assert (names("split", "train", tmp_path), names("split", "test", tmp_path)) == (["a.png"], ["b.png"])


def test_every_type_comes_to_one_scale():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (8, 1))
    for values in (ramp, ramp * np.uint16(257), ramp / 255, ramp * np.uint16(16), ramp - 90.0, 10 ** (ramp / 64)):
        shown = crops.eight_bits(Raster(values), "borehole" if values.max() > 1000 and values.dtype == float else None)
        np.testing.assert_allclose(shown(values), np.dstack([ramp] * 3), atol=2)
    raster = Raster(np.array([[5, -999.25, np.nan, 7]]), np.array([[False, True, False, False]]))
    assert crops.eight_bits(raster, None)(raster.values)[0, :, 0].tolist() == [0, 0, 0, 255]
