"""Compare a model with PatchMatch on the test splits: quality, fine detail, speed, uncertainty and contact sheets.

    python benchmarks/weave.py DATA --out runs/weave [--part small|large|real] [--model MODEL]

DATA holds dtd/, veneer/, borehole/, places2/ and photos/large/. Both fill the same holes through `model.inpaint`.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from scipy.stats import spearmanr

from inpaintkit import datasets, files, fill_file, from_pretrained, metrics
from inpaintkit.datasets import crops, holes
from inpaintkit.files.labels import LabelReader
from inpaintkit.interfaces import ReadOptions

PSNR_CAP = 45  # some drawings fill exactly, and would swamp the mean
LPIPS_TILE = 512
SHEET_SIDE, SHEET_COLUMNS = 256, 6
HEADER = (
    "| Set | Images | LPIPS | PatchMatch | Change | PSNR | PatchMatch | Grain | PatchMatch | ms | PatchMatch | Speed-up"
    " | Uncertainty's rank correlation | Distance's |\n" + "| --- " * 14 + "|"
)


def pixels(item):
    raster = item.load()
    return crops.eight_bits(raster, item.domain)(raster.values)


def centre(image, side):
    top, left = ((extent - side) // 2 for extent in image.shape[:2])
    return np.ascontiguousarray(image[top : top + side, left : left + side])


def small_sets(root, count) -> Iterator[tuple]:
    for name in "dtd", "veneer", "places2":
        items = datasets.items(name, "test", root)
        images = (pixels(items[index]) for index in np.random.default_rng(0).permutation(len(items))[:count])
        yield name, [centre(image, 256) for image in images], holes.rectangles
    logs = [log for log in map(pixels, datasets.items("borehole", "test", root)) if log.shape[1] >= 256]
    crops = [
        log[top : top + 256, part]
        for log in logs
        for top in range(0, len(log) - 256, 128)
        for part in np.s_[:256, -256:]
    ]
    yield "borehole", crops[:count], holes.strips


def large_sets(root, count) -> Iterator[tuple]:
    photos = [pixels(item) for item in datasets.items("photos/large", "test", root)[:count]]
    for side in 1024, 2048:
        yield f"photos-{side}", [centre(photo, side) for photo in photos], holes.rectangles


def tensor(image):
    return torch.from_numpy(np.atleast_3d(image) / np.float32(1 if image.dtype == bool else 255)).permute(2, 0, 1)[None]


def lpips_of(judge, fills, truth, hole):
    """Large pictures are judged in tiles, since VGG's maps of a whole one take several gigabytes."""
    side = min(LPIPS_TILE, len(truth))
    tiles = [np.s_[y : y + side, x : x + side] for y in range(0, len(truth), side) for x in range(0, len(truth), side)]
    total = np.zeros(len(fills))
    for tile in (tile for tile in tiles if hole[tile].any()):
        features = judge.features(tensor(truth[tile]))
        total += [float(judge.distance(tensor(fill[tile]), features)) for fill in fills]
    return total / len(tiles)


def timed(model, image, hole):
    start = time.perf_counter()
    return model.inpaint(image, hole), time.perf_counter() - start


def rank_correlations(model, truth, hole):
    """How well the uncertainty, and plain distance from the hole's edge, order the pixels by their true error."""
    fill, uncertainty = model.inpaint(truth * ~hole[..., None], hole, return_uncertainty=True)
    error = np.abs(fill.astype(float) - truth).mean(2)[hole]
    distance = cv2.distanceTransform(hole.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return [spearmanr(guess[hole], error).statistic if np.ptp(error) else np.nan for guess in (uncertainty, distance)]


def compare(name, images, shape, models, judge, out):
    cases = [(image, shape(*image.shape[:2], np.random.default_rng(index))) for index, image in enumerate(images)]
    runs = [[timed(model, image * ~hole[..., None], hole) for image, hole in cases] for model in models]
    scores, ranks, columns = [], [], []
    for (truth, hole), *results in zip(cases, *runs, strict=True):
        fills, seconds = zip(*results, strict=True)
        both, real = torch.cat([tensor(fill) for fill in fills]), tensor(truth)
        psnr, grain = metrics.psnr(both, real).clamp_max(PSNR_CAP), metrics.grain(both, real, tensor(hole))
        scores.append([lpips_of(judge, fills, truth, hole), psnr.numpy(), grain.numpy(), seconds])
        ranks.append(rank_correlations(models[0], truth, hole))
        columns.append([marked(truth, hole), *fills])
    write_sheets(out, name, columns, SHEET_COLUMNS if len(images[0]) == SHEET_SIDE else 1)
    (lpips, psnr), (grain, seconds) = np.mean(scores, 0)[:2], np.median(scores, 0)[2:]
    cells = [name, len(cases), *(f"{value:.4f}" for value in lpips), f"{lpips[0] / lpips[1] - 1:+.1%}"]
    cells += [f"{value:.2f}" for value in (*psnr, *grain)] + [f"{1000 * value:.0f}" for value in seconds]
    cells += [f"{seconds[1] / seconds[0]:.1f}", *(f"{value:.2f}" for value in np.nanmean(ranks, 0))]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def marked(image, hole):
    outline = cv2.morphologyEx(hole.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    return np.where(outline[..., None], np.uint8([0, 255, 255]), image)


def write_sheets(out, name, columns, per_sheet):
    """Rows: the original with the hole outlined, the model, PatchMatch."""
    for page, start in enumerate(range(0, len(columns), per_sheet), 1):
        sheet = np.hstack([np.vstack(column) for column in columns[start : start + per_sheet]])
        cv2.imwrite(str(out / f"{name}-{page}.png"), sheet[..., ::-1])


def real_holes(root) -> Iterator[tuple]:
    """Knots and pad gaps, which have no truth to score against."""
    boards = root / "veneer/defects/vsb_yolo/dataset/val"
    for path in sorted(boards.glob("images/*")):
        board = files.read(path).rasters[0].values
        hole = LabelReader(["Live_Knot", "Dead_Knot"]).hole(boards / f"labels/{path.stem}.txt", path, board.shape[:2])
        if hole.any():
            yield "knots", path, hole, len(board) // 128
    logs = root / "borehole/logs"
    for path in sorted(logs.glob("*_keepmask.png")):
        picture = path.with_name(path.name.replace("_keepmask", ""))
        yield "pad-gaps", picture, ~files.hole_from(path, (256, 256)), 0
    for pattern, colour in (
        ("sixpad*", (223, 239, 239)),
        ("fmi_forge*", (255, 255, 255)),
        ("fmi_pasca*", (255, 255, 229)),
    ):
        for path in sorted(logs.glob(pattern)):
            yield "pad-gaps", path, files.read(path, ReadOptions(nodata=colour)).rasters[0].missing, 0


def draw_real(root, models, out):
    sheets = {}
    for name, path, hole, grow in real_holes(root):
        pictures = [marked(files.read(path).rasters[0].values[..., :3], hole)]
        for model in models:
            fill_file(path, out / "scratch.png", hole, model=model, grow=grow, overwrite=True)
            pictures.append(files.read(out / "scratch.png").rasters[0].values[..., :3])
        (out / "scratch.png").unlink()
        _, _, boxes, centres = cv2.connectedComponentsWithStats(hole.astype(np.uint8))
        middle = centres[1 + boxes[1:, cv2.CC_STAT_AREA].argmax()][::-1].astype(int)
        top, left = np.clip(middle - SHEET_SIDE // 2, 0, np.subtract(hole.shape, SHEET_SIDE))
        sheets.setdefault(name, []).append([p[top : top + SHEET_SIDE, left : left + SHEET_SIDE] for p in pictures])
    for name, columns in sheets.items():
        write_sheets(out, name, columns, SHEET_COLUMNS)


@click.command(help=__doc__)
@click.argument("root", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="Where the contact sheets go.")
@click.option("--part", "parts", multiple=True, type=click.Choice(["small", "large", "real"]), help="[default: all]")
@click.option("--model", help="[default: the default model]")
@click.option("--limit", default=48, show_default=True, help="Images in each set.")
def main(root, out, parts, model, limit):
    out.mkdir(parents=True, exist_ok=True)
    models, judge = [from_pretrained(name, device="cpu") for name in (model, "patchmatch")], metrics.Lpips()
    models[1].generator.context = models[1].generator.window = 10**4  # the whole picture at once, as it is usually run
    print(HEADER)
    for part, sets in ("small", small_sets), ("large", large_sets):
        for name, images, shape in sets(root, limit) if part in parts or not parts else ():
            compare(name, images, shape, models, judge, out)
    if "real" in parts or not parts:
        draw_real(root, [models[0], from_pretrained("patchmatch", device="cpu")], out)


if __name__ == "__main__":
    main()
