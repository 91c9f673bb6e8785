"""Each kind of label file marks a knot on the `hole`, and a crack elsewhere."""

import json
import zlib
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from inpaintkit import InpaintError, files, fill_files
from inpaintkit.files.labels import LabelReader

CRACK = np.zeros((48, 64), bool)
CRACK[36:42, 8:16] = True
YOLO = "1 0.59375 0.333333 0.25 0.25\n2 0.1875 0.8125 0.125 0.125\n"
VSB = "Dead_Knot\t0.46875\t0.208333\t0.71875\t0.458333\nCrack\t0.125\t0.75\t0.25\t0.875\n"


def coco(knot):
    return {
        "images": [{"id": 7, "file_name": "C:\\scans\\photo.png", "width": 64, "height": 48}],
        "categories": [{"id": 1, "name": "Dead_Knot"}, {"id": 2, "name": "Crack"}],
        "annotations": [
            {"image_id": 7, "category_id": 1, **knot},
            {"image_id": 7, "category_id": 2, "bbox": [8, 36, 8, 6], "segmentation": []},
            {"image_id": 8, "category_id": 1, "bbox": [0, 0, 9, 9]},
        ],
    }


def supervisely(kind, **knot):
    crack = {"classTitle": "Crack", "geometryType": "rectangle", "points": {"exterior": [[8, 36], [15, 41]]}}
    objects = [{"classTitle": "Dead_Knot", "geometryType": kind, **knot}, crack]
    return {"size": {"height": 48, "width": 64}, "objects": objects}


def bitmap():
    image = Image.new("P", (18, 14))
    image.paste(1, (1, 1, 17, 13))
    image.putpalette([0, 0, 0, 255, 255, 255])
    image.save(saved := BytesIO(), "PNG", transparency=0)
    return {"data": b64encode(zlib.compress(saved.getvalue())).decode(), "origin": [29, 9]}


RUNS = [30 * 48 + 10, *[12, 36] * 15, 12, 26 + 18 * 48]
FILES = {
    "yolo.txt": YOLO,
    "yolo-confidence.txt": YOLO.replace("\n", " 0.9\n"),
    "yolo-polygon.txt": "1 .475 .215 .71 .215 .71 .45 .475 .45\n" + YOLO.splitlines()[1],
    "yolo-windows.TXT": "\ufeff\r\n" + YOLO.replace("\n", " \r\n\r\n"),
    "yolo-commas.txt": "class,x,y,w,h\n" + YOLO.replace(" ", ","),
    "yolo-semicolons.txt": "Board 17\n" + YOLO.replace(" ", ";").replace(".", ",") + ";;;;\n",
    "vsb.txt": VSB,
    "vsb-decimal-commas.txt": VSB.replace(".", ",").replace("\n", "\r\n"),
    "vsb-spaces.txt": "# exported\n" + VSB.replace("\t", "  ").replace("Dead_Knot", "DEAD KNOT"),
    "coco-box.json": coco({"bbox": [30, 10, 16, 12]}),
    "coco-polygon.json": coco({"segmentation": [[30.5, 10.5, 45.5, 10.5, 45.5, 21.5, 30.5, 21.5]]}),
    "coco-runs.json": coco({"segmentation": {"size": [48, 64], "counts": RUNS}}),
    "coco-packed.json": coco({"segmentation": {"size": [48, 64], "counts": "Z]1<T1" + "0" * 29 + "fj0"}}),
    "supervisely-bitmap.json": supervisely("bitmap", bitmap=bitmap()),
    "supervisely-polygon.json": supervisely("polygon", points={"exterior": [[30, 10], [45, 10], [45, 21], [30, 21]]}),
    "index.png": "L",
    "palette.png": "P",
}


def save(name, hole=None):
    path, content = Path("set/labels", name), FILES[name]
    path.parent.mkdir(parents=True, exist_ok=True)
    Path("set/classes.txt").write_text("background\nDead_Knot\nCrack\n")
    if path.suffix == ".png":
        image = Image.fromarray((hole + 2 * CRACK).astype(np.uint8))
        if content == "P":
            image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0])
        image.save(path)
    else:
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return path


@pytest.mark.parametrize("name", FILES)
def test_labels_become_the_hole_and_classes_pick_among_them(fill, photo, hole, load, name):
    fill("photo.png", "all.png", mask=save(name, hole), model="mean")
    fill("photo.png", "knots.png", mask=save(name, hole), model="mean", classes="dead_knot")
    assert np.array_equal((load("all.png") != photo).any(axis=2), hole | CRACK)
    assert np.array_equal((load("knots.png") != photo).any(axis=2), hole)


@pytest.mark.parametrize("name", ["yolo.txt", "vsb.txt", "coco-box.json", "supervisely-bitmap.json", "index.png"])
def test_a_misspelt_class_gets_a_suggestion(fill, photo, hole, name):
    with pytest.raises(InpaintError, match=r"no class 'Crak'\. Did you mean 'Crack'"):
        fill("photo.png", "out.png", mask=save(name, hole), classes="Dead_Knot,Crak")


def marked(path, *classes):
    return LabelReader(classes).marks(Path(path), Path("photo.png"), (48, 64)).hole


@pytest.mark.parametrize("names", ["[a, b, Crack]", "{2: Crack, 1: b}"])
def test_names_come_from_a_dataset_file_and_numbers_need_none(names):
    path = save("yolo.txt")
    Path("set/classes.txt").unlink()
    assert np.array_equal(marked(path, "2"), CRACK)
    with pytest.raises(InpaintError, match="Give a number"):
        marked(path, "Crack")
    Path("set/data.yaml").write_text(f"names: {names}")
    assert np.array_equal(marked(path, "Crack"), CRACK)
    Path("set/classes.txt").write_text("Crack\nb\na")
    with pytest.raises(InpaintError, match="name the classes differently"):
        marked(path, "Crack")


def test_shapes_are_cut_to_the_picture_and_no_lines_mean_no_defects():
    Path("edge.txt").write_text("0 0 0 0.25 0.25\n0 1.2 1.2 0.1 0.1\n0 1.1 1.1 1.3 1.1 1.3 1.3\n")
    assert marked("edge.txt").sum() == marked("edge.txt")[:6, :8].sum() == 48
    Path("clean.txt").write_text("")
    assert not marked("clean.txt", "Crack").any()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "0 30 10 16 12", "Line 1 has coordinates outside 0 to 1"),
        ("a.txt", "0 0.5 0.5 0.1", "Line 1 is not a class followed by coordinates"),
        ("a.txt", YOLO + "1 0.5 nan 0.1 0.1", "Line 3"),
        ("a.txt", "Crack\t#REF!\t0.1\t0.2\t0.3\n" + VSB, "Line 1"),
        ("a.txt", "knot 0.5 0.5 0.1 0.1", "give the class as a number"),
        ("a.txt", "Crack\nKnot\n", "no line of a class"),
        ("a.json", '{"images": [', "cannot be read"),
        ("a.json", '{"shapes": []}', "none of these kinds of labels: coco, supervisely"),
        ("a.json", '{"images": [], "annotations": []}', "no images named photo.png"),
        ("a.json", '{"size": {"width": 9, "height": 8}, "objects": []}', "9x8 pixels, but this one is 64x48"),
    ],
)
def test_bad_labels_are_refused_by_name(name, content, message):
    Path(name).write_text(content)
    with pytest.raises(InpaintError, match=f"{name}: .*{message}"):
        marked(name)


@pytest.mark.parametrize(
    ("boards", "labels", "classes", "count"),
    [
        ("vsb_yolo/dataset/val/images", "vsb_yolo/dataset/val/labels", "Dead_Knot,Knot_missing", 13),
        ("vsb_supervisely/train/img", "vsb_supervisely/train/ann", "Death_know,Knot_missing", 8),
        ("vsb_index_masks/train_input", "vsb_index_masks/train_labels", "Dead_Knot,Knot_missing", 30),
    ],
)
def test_the_real_boards_fill_with_one_call(data_root, boards, labels, classes, count):
    root = data_root / "veneer/defects"
    batch = fill_files(root / boards, "out", root / labels, classes=classes, model="mean")
    assert (len(batch.results), batch.failures) == (count, {})
    assert sum(result.filled > 0 for result in batch.results) > count / 2


def test_the_real_boxes_agree_with_the_real_masks(data_root):
    root, shape = data_root / "veneer/defects", (1024, 2800)
    labels = {"100400000": "vsb_yolo/dataset/val/labels/{}.txt", "101700027": "vsb_supervisely/train/ann/{}.jpg.json"}
    for board, pattern in labels.items():
        boxes = LabelReader().marks(root / pattern.format(board), Path(board), shape).hole
        outlines = files.hole_from(root / f"vsb_jpeg_masks/wood/ground_truth/defect/{board}_mask.jpg", shape)
        assert boxes[outlines].mean() > 0.97
        assert outlines[boxes].mean() > 0.5
    for native in (root / "vsb_native_boxes").iterdir():
        assert 0 < LabelReader().marks(native, native, shape).hole.mean() < 0.2
