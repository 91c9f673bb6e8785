from PIL import Image

from inpaintkit import testing
from inpaintkit.bench import bench


def test_contracts():
    testing.check_generator("shallow")
    testing.check_discriminator("small-patch")
    testing.check_loss("edges")


def test_with_built_ins():
    testing.check_training({"name": "shallow"}, {"name": "segmentor", "width": 8}, [{"name": "bce"}])
    testing.check_training({"name": "tmgan", "width": 8}, {"name": "small-patch"}, [{"name": "edges"}, {"name": "bce"}])


def test_the_other_kinds(tmp_path):
    testing.check_method("nearest")
    (denim := tmp_path / "fabrics" / "test" / "denim").mkdir(parents=True)
    Image.linear_gradient("L").save(denim / "1.png")
    rows = bench(["nearest", "mean"], "fabrics", data_root=tmp_path, scores="worst-pixel", lpips=False)["results"]
    assert [row["bin"] for row in rows] == ["10-20%", "10-20%", "20-30%", "20-30%"]
    assert all(0 < row["worst"] < 255 for row in rows)
