"""Write a generator as an ONNX graph, with its noise as inputs, and check that the graph fills as it does."""

import json
import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from inpaintkit import InpaintError, Model, from_pretrained
from inpaintkit.interfaces import Generator, Needs, Task, import_extra, replacing
from inpaintkit_plugins.generators.network import in_float32
from inpaintkit_plugins.onnx.noise import Draw
from inpaintkit_plugins.onnx.runner import FORMAT, NOTES, Onnx

IS_NORMAL = {torch.randn: True, torch.randn_like: True, torch.rand: False, torch.rand_like: False}
TOLERANCE = 0.5 / 255  # of the mean difference in the hole


def export(model: str | Path | Model, output: str | Path, *, overwrite: bool = False) -> Path:
    path, loaded = Path(output), from_pretrained(model, device="cpu")
    if path.suffix.lower() != ".onnx":
        raise InpaintError(f"{path} should end in .onnx.")
    if path.exists() and not overwrite:
        raise InpaintError(f"{path} exists. Choose another name, or add `overwrite=True`.")
    if (generator := loaded.generator) is None:
        raise InpaintError(f"{loaded.name} cannot be exported: it is not a network in torch.")
    import_extra("onnxscript", "onnx")
    with replacing(path) as scratch, in_float32(), torch.no_grad(), torch.random.fork_rng(devices=[]):
        try:
            # torch's older exporter takes a second where the newer takes a minute, but only the newer has FFTs.
            with suppress(Exception):
                _write(loaded, generator, scratch, traced=True)
                return path
            _write(loaded, generator, scratch, traced=False)
        except Exception as error:  # tracing runs the plugin's code, and the exporter's errors share no base
            while error.__cause__ and not isinstance(error, InpaintError):
                error = error.__cause__  # type: ignore[assignment]
            cause = str(error).strip().partition("\n")[0][:300].replace(str(scratch), "its graph")
            if "DataDependent" in type(error).__name__:
                cause = "its steps depend on the picture's values, as a search's do, and a graph's steps are fixed."
            elif not isinstance(error, InpaintError):
                cause = f"it does something that a graph cannot hold. Tracing it gave: {cause}"
            raise InpaintError(f"{loaded.name} cannot be exported: {cause}") from error
    return path


class _Noise(TorchFunctionMode):
    """Notes each random tensor that is drawn, or hands out those that are `given` in their place."""

    def __init__(self, given: Sequence[Tensor] | None = None) -> None:
        super().__init__()
        self.given, self.drawn = given, list[tuple[bool, bool, Tensor]]()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func not in IS_NORMAL:
            return func(*args, **kwargs)
        values = func(*args, **kwargs) if self.given is None else self.given[len(self.drawn)]
        self.drawn.append((IS_NORMAL[func], kwargs.get("generator") is not None, values))
        return values


class _Graph(nn.Module):
    def __init__(self, generator: Generator) -> None:
        super().__init__()
        self.generator = generator

    def forward(self, image: Tensor, mask: Tensor, noise: list[Tensor]) -> list[Tensor]:
        with _Noise(noise):
            outputs = self.generator(image * (1 - mask), mask)
        filled = torch.where(mask > 0, outputs["image"], image)
        return [filled, outputs["uncertainty"]] if "uncertainty" in outputs else [filled]


def _task(needs: Needs, height: int, width: int) -> Task:
    height, width = needs.padded(height), needs.padded(width)
    known = np.ones((height, width), bool)
    known[height // 4 : height // 2, width // 3 :] = False
    image = np.random.default_rng(0).uniform(0.2, 0.8, (height, width, needs.channels or 3)) * known[..., None]
    return Task(image.astype(np.float32), ~known, known, known, seed=1)


def _trial(generator: Generator, height: int, width: int) -> tuple[Tensor, Tensor, _Noise, bool]:
    task = _task(generator, height, width)
    image, hole = (torch.tensor(np.atleast_3d(each)).permute(2, 0, 1)[None] for each in (task.image, task.hole))
    image, hole = image.contiguous(), hole.float().contiguous()
    with _Noise() as noise:
        return image, hole, noise, "uncertainty" in generator(image, hole)


def _draws(noise: _Noise, taller: _Noise, wider: _Noise, height: int, width: int) -> Iterator[Draw]:
    """`taller` and `wider` were drawn for twice the height and twice the width."""
    for number, ((normal, restarts, values), (*_, tall), (*_, wide)) in enumerate(
        zip(noise.drawn, taller.drawn, wider.drawn, strict=True)
    ):
        sides = zip(values.shape, tall.shape, wide.shape, strict=True)
        shape = [
            [3 * side - down - across, (down - side) / height, (across - side) / width] for side, down, across in sides
        ]
        yield Draw(f"noise_{number}", normal, restarts, shape)


def _write(model: Model, generator: Generator, path: Path, *, traced: bool) -> None:
    image, hole, noise, has_uncertainty = _trial(generator, 96, 160)
    height, width = image.shape[2:]
    larger = (_trial(generator, *sides)[2] for sides in ((2 * height, width), (height, 2 * width)))
    draws = list(_draws(noise, next(larger), next(larger), height, width))
    sides = {} if generator.size else {2: "height", 3: "width"}
    axes = {"image": sides, "mask": sides}
    axes |= {d.name: {axis: f"{d.name}_{axis}" for axis, side in enumerate(d.shape) if any(side[1:])} for d in draws}
    outputs = ["filled", "uncertainty"][: 1 + has_uncertainty]
    example = image, hole, [values for *_, values in noise.drawn]
    convert = partial(torch.onnx.export, _Graph(generator).eval(), example, path, input_names=list(axes))
    with _quiet():
        if traced:
            convert(output_names=outputs, dynamic_axes=axes | dict.fromkeys(outputs, sides), dynamo=False)
        else:
            picture, mask, *noises = (dict.fromkeys(each, torch.export.Dim.AUTO) for each in axes.values())
            options: dict[str, Any] = {"dynamo": True, "external_data": False, "verbose": False}
            convert(output_names=outputs, dynamic_shapes=(picture, mask, noises), **options)
    graph = import_extra("onnx", "onnx").load(path)
    for node in graph.graph.node:
        node.ClearField("doc_string")
        del node.metadata_props[:]  # stack traces, with the paths of this machine
    needs = {need: getattr(generator, need) for need in Needs.__annotations__} | {"channels": image.shape[1]}
    notes = {"format": FORMAT, "needs": needs, "noise": [asdict(draw) for draw in draws]}
    graph.metadata_props.add(key=NOTES, value=json.dumps(notes))
    path.write_bytes(graph.SerializeToString())
    _check(model, Onnx(str(path)))


def _check(model: Model, graph: Onnx) -> None:
    """At the size that was traced and at others, since a trace can hold a size without saying so."""
    for sides in (96, 160), (265, 71), (9, 17):
        task = _task(graph, *sides)
        apart = abs(graph.fill(task).image - model.method.fill(task).image)[task.hole].mean()
        if not apart <= TOLERANCE:
            raise InpaintError(
                f"at {task.hole.shape[1]}x{task.hole.shape[0]} its graph fills {255 * apart:.1f} levels apart from it."
                " It should draw noise only with torch.randn or torch.rand, and not branch on sizes or values."
            )


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporters print pages about their own workings, the older one from C++."""
    level, stdout = logging.root.manager.disable, os.dup(1)
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        redirect_stderr(nowhere),
        warnings.catch_warnings(action="ignore"),
    ):
        sys.stdout.flush()
        os.dup2(nowhere.fileno(), 1)
        logging.disable()
        try:
            yield
        finally:
            logging.disable(level)
            os.dup2(stdout, 1)
            os.close(stdout)
