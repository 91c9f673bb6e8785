"""The pipeline, for what a caller holds in memory."""

from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.fill.array import Progress
from inpaintkit.fill.containers import is_tensor, unpack
from inpaintkit.fill.model import ModelName
from inpaintkit.fill.options import Names, Options
from inpaintkit.fill.pipeline import Pipeline
from inpaintkit.fill.together import fill_together, plan_together
from inpaintkit.interfaces import NoData, Wrap


def inpaint(
    image: Any,
    mask: Any = None,
    *,
    model: ModelName | None = None,
    device: Any = None,
    domain: str | None = None,
    find: str | Path | None = None,
    sensitivity: float | None = None,
    invert_mask: bool = False,
    grow: int | None = None,
    classes: Names = None,
    nodata: NoData | str = None,
    wrap: Wrap | None = None,
    ignore: Any = None,
    source: Any = None,
    guide: ModelName | None = None,
    seed: int = 0,
    samples: int | None = None,
    together: bool = False,
    channel: str | None = None,
    return_uncertainty: bool = False,
    progress: Progress | None = None,
    **domain_options: Any,
) -> Any:
    """Fill a hole. The result has the image's kind, type and shape; a path gives an array.

    Args:
        image: A NumPy array, PIL image, tensor (also a batch) or path.
        mask: The hole: an array, PIL image, tensor, or the path of a mask or label file. By default, what is missing.
        model: Whatever `from_pretrained` takes. By default, the domain's.
        device: Where a network runs.
        domain: Whose rules apply, as `inpaintkit list` shows them. By default, what the kind of file says.
        find: A finder that marks the hole, by name or folder.
        sensitivity: From 0 to 1: how readily the finder marks. The default is 0.5.
        invert_mask: White means keep.
        grow: Widen the hole by this many pixels.
        classes: The labels to fill, by name or number. By default, all.
        nodata: A value or colour that marks missing pixels, besides NaN.
        wrap: The edges that join: "x", "y", "xy" or "none". By default, what the file implies.
        ignore: A mask of pixels that the fill may not see or copy.
        source: A mask of the only pixels that the fill may copy.
        guide: A model that lays the hole out at its own size, for `model` to give it full-size texture.
        seed: Another seed gives another fill, from a model that can vary.
        samples: Return a list of this many results, with seeds counting up from `seed`.
        together: `image` is a list of a material's maps, all to be copied from the same places. So is the result.
        channel: Which image of a file that holds several.
        return_uncertainty: Return a pair: the fill, and each pixel's expected absolute error in the image's units.
        progress: Called with (done, total) after each window.
        **domain_options: A domain's own options, such as `depth=(2100, 2150)`.

    >>> filled = inpaintkit.inpaint("photo.png", "photo_mask.png", grow=2, seed=1)
    """
    if together and not (isinstance(image, list | tuple) and image):
        raise InpaintError("`together` takes a list of images.")
    if is_tensor(image) and image.ndim == 4:
        return _each_of_batch(locals())
    pipeline = Pipeline(Options.among(locals()))
    maps = [unpack(each, mask, pipeline.options.reading) for each in (image if together else [image])]
    rasters, results = [each.raster for each in maps], []
    planned = plan_together(pipeline, rasters, mask) if together else pipeline.plan(rasters[0], mask)
    for each in pipeline.options.seeds:
        how: dict[str, Any] = {"seed": each, "with_uncertainty": return_uncertainty, "progress": progress}
        fills = fill_together(pipeline, planned, rasters, **how) if together else [pipeline.fill(planned, **how)]
        filled = [one.pack(fill.image, planned.plan.hole) for one, fill in zip(maps, fills, strict=True)]
        result = filled if together else filled[0]
        results.append(result if fills[0].uncertainty is None else (result, maps[0].pack_map(fills[0].uncertainty)))
    return results if samples else results[0]


def _each_of_batch(arguments: dict[str, Any]) -> Any:
    import torch

    images, shared = arguments["image"], {**arguments, **arguments["domain_options"]}
    del shared["domain_options"]
    masks = {name: given for name in ("mask", "ignore", "source") if getattr(given := shared[name], "ndim", 0) > 2}
    if wrong := [len(given) for given in masks.values() if len(given) not in (1, len(images))]:
        raise InpaintError(f"A batch of {len(images)} images needs one mask or {len(images)}, not {wrong[0]}.")
    results = [
        inpaint(**shared | {"image": image} | {name: given[index % len(given)] for name, given in masks.items()})
        for index, image in enumerate(images)
    ]

    def stacked(parts: Any) -> Any:
        """Samples are lists, and fills with their uncertainty are pairs."""
        return torch.stack(parts) if is_tensor(parts[0]) else type(parts[0])(map(stacked, zip(*parts, strict=True)))

    return stacked(results)


def find(image: Any, finder: str | Path, *, sensitivity: float | None = None, grow: int | None = None) -> np.ndarray:
    """The hole that `inpaint(image, find=finder)` would fill, as a boolean height x width array.

    Args:
        image: A NumPy array, PIL image, tensor or path.
        finder: A name that `inpaintkit list` shows, or the folder of a finder that you trained.
        sensitivity: From 0 to 1: how readily it marks. The default is 0.5.
        grow: Widen each find by this many pixels, in place of the domain's own rule.

    >>> mask = inpaintkit.find("board.png", "wood")
    """
    options = Options(find=finder, sensitivity=sensitivity, grow=grow)
    return Pipeline(options).plan(unpack(image, None, options.reading).raster, None).plan.hole


def tile(
    image: Any, *, wrap: Wrap = "xy", together: bool = False, seed: int = 0, model: ModelName | None = None
) -> Any:
    """Make an image repeat with no seam across the edges that `wrap` names. The arguments are as in `inpaint`.

    >>> colour, normals = inpaintkit.tile(["bricks.png", "bricks_normal.png"], together=True)
    """
    return inpaint(image, domain="tile", wrap=wrap, together=together, seed=seed, model=model)


def extend(
    image: Any,
    size: tuple[int, int],
    *,
    wrap: Wrap | None = None,
    together: bool = False,
    seed: int = 0,
    model: ModelName | None = None,
) -> Any:
    """Grow an image to `size`, a width and a height, with itself in the middle. The rest is as in `inpaint`.

    >>> wide = inpaintkit.extend("oak.png", (4096, 2048))
    """
    return inpaint(image, size=size, wrap=wrap, together=together, seed=seed, model=model)
