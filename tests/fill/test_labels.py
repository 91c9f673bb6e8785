"""Each kind of label file marks a knot on the `hole`, and a crack elsewhere."""

import json
import zlib
from base64 import b64decode, b64encode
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


def labelme(kind, points, **knot):
    crack = {"label": "Crack", "shape_type": "rectangle", "points": [[16, 42], [8, 36]]}
    shapes = [{"label": "Dead_Knot", "shape_type": kind, "points": points, **knot}, crack]
    return {"imageHeight": 48, "imageWidth": 64, "shapes": shapes}


def voc(name, *sides):
    box = "".join(f"<{tag}>{side}</{tag}>" for tag, side in zip(("xmin", "ymin", "xmax", "ymax"), sides, strict=True))
    return f"<object><name>{name}</name><bndbox>{box}</bndbox></object>"


CORNERS = [[30.5, 10.5], [45.5, 10.5], [45.5, 21.5], [30.5, 21.5]]
RUNS = [30 * 48 + 10, *[12, 36] * 15, 12, 26 + 18 * 48]
FILES = {
    "yolo.txt": YOLO,
    "yolo-confidence.txt": YOLO.replace("\n", " 0.9\n"),
    "yolo-polygon.txt": "1 .475 .215 .71 .215 .71 .45 .475 .45\n" + YOLO.splitlines()[1],
    "yolo-windows.TXT": "\ufeff\r\n" + YOLO.replace("\n", " \r\n\r\n"),
    "yolo-commas.txt": "class,x,y,w,h\n" + YOLO.replace(" ", ","),
    "yolo-semicolons.txt": "Board 17\n" + YOLO.replace(" ", ";").replace(".", ",") + ";;;;\n",
    "yolo-track.txt": YOLO.replace("\n", " 0.9 1\n"),
    "yolo-tracked-polygon.txt": "1 .475 .215 .71 .215 .71 .45 .475 .45 0.8 17\n" + YOLO.splitlines()[1],
    "yolo-keypoints.txt": YOLO.replace("\n", " .5 .3 2 0 0 0 .6 .4 1\n"),
    "yolo-flat-keypoints.txt": YOLO.replace("\n", " .5 .3 .6 .4 .7 .25\n", 1),
    "yolo-predicted-keypoints.txt": YOLO.replace("\n", " .5 .3 .98 .6 .4 .71 .88 4\n", 1),
    "yolo-names.txt": "Dead_Knot" + YOLO[1:].replace("\n2", "\nCrack"),
    "vsb.txt": VSB,
    "vsb-decimal-commas.txt": VSB.replace(".", ",").replace("\n", "\r\n"),
    "vsb-spaces.txt": "# exported\n" + VSB.replace("\t", "  ").replace("Dead_Knot", "DEAD KNOT"),
    "coco-box.json": coco({"bbox": [30, 10, 16, 12]}),
    "coco-polygon.json": coco({"segmentation": [[30.5, 10.5, 45.5, 10.5, 45.5, 21.5, 30.5, 21.5]]}),
    "coco-pairs.json": coco({"segmentation": CORNERS}),
    "coco-lists-of-pairs.json": coco({"segmentation": [CORNERS]}),
    "coco-shares.json": coco({"bbox": [30 / 64, 10 / 48, 0.25, 0.25]}),
    "coco-float-ids.json": coco({"bbox": [30, 10, 16, 12], "image_id": 7.0, "category_id": "1.0"}),
    "labelme.json": labelme("polygon", CORNERS),
    "labelme-mask.json": labelme(
        "mask", [[29, 9], [46, 22]], mask=b64encode(zlib.decompress(b64decode(bitmap()["data"]))).decode()
    ),
    "voc.xml": f"<annotation>{voc('Dead_Knot', 31, 11, 46, 22)}{voc('Crack', 9, 37, 16.0, 42)}</annotation>",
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
    fill("photo.png", "all.png", mask=save(name, hole), model="mean", domain="picture")
    fill("photo.png", "knots.png", mask=save(name, hole), model="mean", domain="picture", classes="dead_knot")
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        "# Défauts\nfond\nnœud\nFêlure",
        "// 3 classes\r\n\r\nfond\r\nnœud # rond\r\nFêlure\r\n\r\n",
        "Classes\nfond\nnœud\nFêlure",
        "class_name\nfond\nnœud\nFêlure",
        "Wood defect labels\n------\n- fond\n- nœud\n- Fêlure",
        "Chêne, lot 7\n\nfond\nnœud\nFêlure",
        "Défauts:\nfond\nnœud\nFêlure",
        "id;name\n2;Fêlure\n0;fond\n1;nœud",
        "0: fond\n1: nœud\n2: Fêlure",
        "fond\t0\nnœud\t1\nFêlure\t2",
        '"fond", "nœud", "Fêlure"',
        "__ignore__\n_background_\nnœud\nFêlure",
        "```txt\nfond\nnœud\nFêlure\n```",
        "sep=;\ncar\n2 wheeler\nFêlure",
        "dead knot\n\nknot 2\n\nFêlure",
    ],
)
def test_a_class_list_is_read_however_it_was_typed(content, encoding):
    path = save("yolo.txt")
    path.write_bytes(f"# Planche n° 7\n{YOLO}".encode(encoding))
    Path("set/classes.txt").write_bytes(content.encode(encoding))
    assert np.array_equal(marked(path, "fêlure"), CRACK)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("label\ncap\nCrack", "may be a heading or class 0"),
        ("Knot\nCrack", "off by one"),
        ("Oak from Lot 7\na\nb\nCrack", "may be a heading"),
        ("1. a\n2. Crack\n3. b", "from 1"),
    ],
)
def test_a_list_that_may_name_the_wrong_class_is_refused(content, message):
    path = save("yolo.txt")
    Path("set/classes.txt").write_text(content)
    with pytest.raises(InpaintError, match=message):
        marked(path, "Crack")


@pytest.mark.parametrize("name", ["yolo.txt", "coco-box.json", "index.png", "palette.png"])
def test_regions_carry_the_names_of_their_classes(hole, name):
    marks = LabelReader().marks(save(name, hole), Path("photo.png"), hole.shape)
    assert [region.label for region in marks.regions] == ["Dead_Knot", "Crack"]
    assert {"Dead_Knot", "Crack"} <= set(marks.classes)


def test_a_plain_mask_beside_a_list_has_no_classes(hole):
    Image.fromarray(hole * np.uint8(255)).save(path := save("index.png", hole))
    marks = LabelReader().marks(path, Path("photo.png"), hole.shape)
    assert (marks.hole.sum(), marks.regions, marks.classes) == (hole.sum(), (), ())


def test_a_named_box_is_a_centre_and_a_size_except_in_the_files_of_vsb():
    for name in "a.txt", "a_anno.txt":
        Path(name).write_text("knot .25 .25 .5 .5")
    assert marked("a.txt").sum() == marked("a.txt")[:24, :32].sum() == 24 * 32
    assert marked("a_anno.txt").sum() == marked("a_anno.txt")[12:24, 16:32].sum() == 12 * 16


@pytest.mark.parametrize(
    "row", [".25 .25 .25 .25 .15 .17 .35 .35 .15 .35 .35 .15", ".25 .25 .25 .25 .2 .2 .9 .3 .3 .8"]
)
def test_keypoints_near_the_size_of_their_box(row):
    Path("a.txt").write_text(f"0 {row}")
    if row.endswith(".8"):
        Path("data.yaml").write_text("kpt_shape: [2, 3]")
    assert marked("a.txt").sum() == marked("a.txt")[6:18, 8:24].sum() == 12 * 16


def test_no_outline_is_taken_for_keypoints():
    random = np.random.default_rng(0)
    for _ in range(300):
        angles = random.uniform(0, 7) + np.linspace(0, 2 * np.pi, random.integers(4, 20), endpoint=False)
        centre, radii = random.uniform(0.2, 0.8, 2), random.uniform(0.05, 0.2, 2)
        points = centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])
        Path("a.txt").write_text(" ".join(["0", *map(str, points.ravel().round(4))]))
        rows, columns = np.nonzero(marked("a.txt"))
        assert np.abs([columns.mean() / 64, rows.mean() / 48] - centre).max() < 0.025


def test_lines_and_circles_are_drawn_and_other_shapes_matter_only_if_chosen():
    Path("a.json").write_text(json.dumps(supervisely("line", points={"exterior": [[30, 10], [45, 10]]})))
    assert np.array_equal(marked("a.json", "Crack"), CRACK)
    assert np.flatnonzero(marked("a.json")[:, 40]).tolist() == [9, 10, 11]
    Path("a.json").write_text(json.dumps(labelme("circle", [[40, 20], [46, 28]])))
    assert marked("a.json", "Dead_Knot").sum() == pytest.approx(np.pi * 10.5**2, rel=0.05)
    Path("a.json").write_text(json.dumps(supervisely("graph", nodes={})))
    assert np.array_equal(marked("a.json", "Crack"), CRACK)
    with pytest.raises(InpaintError, match="'Dead_Knot' is drawn as 'graph'"):
        marked("a.json")


def test_a_folder_named_like_a_dataset_file_is_no_list():
    path = save("yolo.txt")
    Path("set/old.yaml").mkdir()
    assert np.array_equal(marked(path, "Crack"), CRACK)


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
        ("a_anno.txt", "knot 0.5 0.5 0.1 0.1", "is not 'name left top right bottom'"),
        ("a.txt", "Crack\nKnot\n", "no line of a class"),
        ("a.json", '{"images": [', "cannot be read"),
        ("a.json", '{"things": []}', "none of these kinds of labels: .*coco, supervisely"),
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
