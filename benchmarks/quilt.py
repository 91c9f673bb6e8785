"""Compare quilt, weave and PatchMatch on the test splits.

    python benchmarks/quilt.py DATA quality [--out runs/quilt]    # spot, contrast, LPIPS, PSNR and uncertainty
    python benchmarks/quilt.py DATA speed [--limit 1]
    python benchmarks/quilt.py DATA real --out runs/quilt         # pictures of knots, removals, bricks and line art

DATA holds dtd/, veneer/, places2/, materials/test/ and photos/large/. All fill the same holes through `model.inpaint`.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image
from scipy.stats import spearmanr
from skimage import data

from inpaintkit import datasets, from_pretrained
from inpaintkit.files import channels
from inpaintkit.files.labels import LabelReader
from inpaintkit.scores import Scorer, cases_of
from inpaintkit_plugins.holes.shapes import Rectangles

MODELS, SETS, BLURS = ("quilt", "weave", "patchmatch"), ("dtd", "veneer", "places2"), (1, 2, 4, 8, 16)
SIDE, SHEET = 256, 5
PSNR_CAP = 45  # some drawings fill exactly, and would swamp the mean
REMOVALS = [  # the large photograph, and the box in it: left, top, width, height
    (0, 1300, 1200, 500, 700),
    (0, 2500, 500, 600, 400),
    (1, 330, 520, 740, 760),
    (1, 2300, 1000, 400, 500),
    (2, 1500, 900, 500, 500),
    (3, 1500, 900, 600, 500),
]

Case = tuple[np.ndarray, np.ndarray]


def models():
    loaded = {name: from_pretrained(name, device="cpu") for name in MODELS}
    loaded["patchmatch"].method.context = loaded["patchmatch"].method.window = 10**4  # whole, as it is usually run
    return loaded


def with_holes(images, side=SIDE) -> Iterator[Case]:
    for seed, image in enumerate(images):
        top, left = ((extent - side) // 2 for extent in image.shape[:2])
        hole = Rectangles().draw(side, side, np.random.default_rng(seed), (0.15, 0.30))
        yield np.ascontiguousarray(channels.rgb(image)[top : top + side, left : left + side]), hole


def pictures(root, name, count) -> Iterator[np.ndarray]:
    items = datasets.items(name, "test", root)
    return (items[index].load().values for index in np.random.default_rng(0).permutation(len(items))[:count])


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def write_sheets(out, name, cases, fills):
    """Each case is the original with its hole outlined, then each model's fill."""
    strips = []
    for (truth, hole), *filled in zip(cases, *fills, strict=True):
        outline = cv2.morphologyEx(hole.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
        strips.append(np.hstack([np.where(outline[..., None], np.uint8([255, 0, 255]), truth), *filled]))
    out.mkdir(parents=True, exist_ok=True)
    count = max(1, SHEET * SIDE // len(strips[0]))
    for page, start in enumerate(range(0, len(strips), count), 1):
        Image.fromarray(np.vstack(strips[start : start + count])).save(out / f"{name}-{page}.png", compress_level=1)


@click.group(help=__doc__)
@click.argument("root", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.pass_context
def main(context, root):
    context.obj = root


@main.command()
@click.option("--limit", default=40, show_default=True, help="Pictures in each set.")
@click.option("--out", type=click.Path(path_type=Path), help="Where the contact sheets go.")
@click.pass_obj
def quality(root, limit, out):
    """One probe is fitted to each model's fills of all three sets."""
    sets = {name: list(with_holes(pictures(root, name, limit))) for name in SETS}
    loaded, scorer = models(), Scorer(["spot", "contrast", "lpips", "psnr"])
    measured, ranks = {name: [] for name in MODELS}, {name: [] for name in SETS}
    for name, cases in sets.items():
        fills = [[model.inpaint(truth * ~hole[..., None], hole) for truth, hole in cases] for model in loaded.values()]
        if out:
            write_sheets(out, name, cases, fills)
        for (truth, hole), *filled in zip(cases, *fills, strict=True):
            found = scorer.measure(cases_of(truth, np.zeros_like(hole), [(fill, hole) for fill in filled]))
            for model, each in zip(MODELS, found, strict=True):
                measured[model].append(each)
            ranks[name].append(rank_correlations(loaded["quilt"], truth, hole))
    names = np.array([name for name, cases in sets.items() for _ in cases])
    scores = {model: scorer.pool(each, list(map(str, range(len(names))))) for model, each in measured.items()}

    row("Set", "Model", "Spot", "Above chance, against PatchMatch", f"Contrast at {BLURS} px", "LPIPS", "PSNR")
    row(*["---"] * 7)
    for name in SETS:
        spots = {model: scores[model]["spot"][names == name] for model in MODELS}
        for model in MODELS:
            own = {key: values[names == name] for key, values in scores[model].items()}
            spot, error = np.nanmean(spots[model]), np.nanstd(spots[model]) / len(sets[name]) ** 0.5
            share = (spot - 0.5) / (np.nanmean(spots["patchmatch"]) - 0.5)
            contrast = ", ".join(f"{np.exp(np.log(own[f'contrast_{blur}']).mean()):.2f}" for blur in BLURS)
            errors = f"{own['lpips'].mean():.3f}", f"{np.minimum(own['psnr'], PSNR_CAP).mean():.1f}"
            row(f"{name} ({len(sets[name])})", model, f"{spot:.2f} ± {error:.2f}", f"{share:.2f}", contrast, *errors)
    for name, found in ranks.items():
        ours, plain, ratio = np.nanmean(found, 0)[0], np.nanmean(found, 0)[1], np.nanmedian(found, 0)[2]
        print(f"{name}: quilt's uncertainty ranks the error at {ours:.2f} (distance: {plain:.2f}); size {ratio:.2f}")


def rank_correlations(model, truth, hole):
    """How well the uncertainty, and distance from the rim, order the pixels by their error; and the former's size."""
    fill, uncertainty = model.inpaint(truth * ~hole[..., None], hole, return_uncertainty=True)
    error = np.abs(fill.astype(float) - truth).mean(2)[hole]
    if not (np.ptp(error) and np.ptp(uncertainty[hole])):
        return [np.nan] * 3
    guesses = uncertainty[hole], cv2.distanceTransform(hole.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[hole]
    return [*(spearmanr(guess, error).statistic for guess in guesses), guesses[0].mean() / error.mean()]


@main.command()
@click.option("--limit", default=2, show_default=True, help="Large pictures of each size; ten times as many small.")
@click.option("--cpu-time", is_flag=True, help="Count CPU time in place of wall time, for a busy machine.")
@click.pass_obj
def speed(root, limit, cpu_time):
    """Median times, after a first fill that loads everything."""
    clock, loaded = time.process_time if cpu_time else time.perf_counter, models()
    sizes = {SIDE: list(with_holes(image for name in SETS for image in pictures(root, name, -(-10 * limit // 3))))}
    sizes |= {side: list(with_holes(pictures(root, "photos/large", limit), side)) for side in (1024, 2048)}

    def seconds(model, case):
        start = clock()
        model.inpaint(*case)
        return clock() - start

    for model in loaded.values():
        seconds(model, sizes[SIDE][0])
    row("Side", "Pictures", *(f"{name}, ms" for name in MODELS), "quilt's speed, against PatchMatch")
    row(*["---"] * 6)
    for side, cases in sizes.items():
        times = [np.median([seconds(model, case) for case in cases]) for model in loaded.values()]
        row(side, len(cases), *(f"{1000 * each:.0f}" for each in times), f"{times[-1] / times[0]:.1f}")


def knots(root) -> Iterator[Case]:
    boards = root / "veneer/defects/vsb_yolo/dataset/val"
    for path in sorted(boards.glob("images/*")):
        board, labels = np.array(Image.open(path)), boards / f"labels/{path.stem}.txt"
        hole = LabelReader(["Live_Knot", "Dead_Knot"]).marks(labels, path, board.shape[:2]).hole
        if hole.any():
            yield board, cv2.dilate(hole.view(np.uint8), np.ones((len(board) // 64 + 1,) * 2, np.uint8)) > 0


def removals(root) -> Iterator[Case]:
    paths = sorted((root / "photos/large").iterdir())
    for number, left, top, width, height in REMOVALS:
        photo = np.array(Image.open(paths[number]))
        hole = np.zeros(photo.shape[:2], bool)
        hole[top : top + height, left : left + width] = True
        yield photo, hole


def line_art() -> Iterator[np.ndarray]:
    yield from (np.uint8(255) * data.horse(), cv2.resize(data.page(), None, fx=1.5, fy=1.5))
    for photo in data.camera(), data.coffee(), data.rocket(), data.astronaut():
        yield 255 - cv2.GaussianBlur(cv2.dilate(cv2.Canny(cv2.blur(photo, (5, 5)), 30, 90), np.ones((2, 2))), (3, 3), 0)


@main.command()
@click.option("--out", required=True, type=click.Path(path_type=Path), help="Where the contact sheets go.")
@click.option("--part", "parts", multiple=True, type=click.Choice(["knots", "removals", "bricks", "line-art"]))
@click.pass_obj
def real(root, out, parts):
    """Cases that have no truth to score against, or that scores misjudge. Large ones are cut down to their hole."""
    bricks = (np.array(Image.open(path)) for path in sorted(root.glob("materials/test/*Bricks*")))
    sets = {"knots": knots(root), "removals": removals(root)}
    sets |= {"bricks": with_holes(bricks), "line-art": with_holes(line_art())}
    loaded = [from_pretrained(name, device="cpu") for name in MODELS]
    for name in parts or sets:
        side, shown, fills = {"knots": 384, "removals": 1024}.get(name, SIDE), [], []
        for image, hole in sets[name]:
            _, _, boxes, centres = cv2.connectedComponentsWithStats(hole.view(np.uint8))
            middle = centres[1 + boxes[1:, cv2.CC_STAT_AREA].argmax()][::-1].astype(int)
            top, left = np.clip(middle - side // 2, 0, np.subtract(hole.shape, side))
            box = np.s_[top : top + side, left : left + side]
            shown.append((image[box], hole[box].copy()))
            fills.append([model.inpaint(image, hole)[box] for model in loaded])
        write_sheets(out, name, shown, zip(*fills, strict=True))


if __name__ == "__main__":
    main()
