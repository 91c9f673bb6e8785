import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch
from skimage import data

from inpaintkit import InpaintError, Model, from_pretrained
from inpaintkit.fill.model import as_method
from inpaintkit.interfaces import Generator
from inpaintkit_plugins.generators.network import in_float32
from inpaintkit_plugins.onnx.export import export
from inpaintkit_plugins.onnx.noise import Draw, noise_for

PICTURE, HOLE = data.astronaut()[:75, 200:403], np.pad(np.ones((35, 83), bool), [(20, 20), (60, 60)])


def model_of(forward):
    generator = Generator()
    generator.forward, generator.varies = forward, True
    return Model("mine", as_method(generator, "cpu"), {})


def apart(first, second):
    return abs(first.astype(int) - second).max()


@pytest.mark.parametrize("name", ["saad", "ce"])
def test_an_exported_zoo_model_gives_the_same_fill(name, tmp_path, cli):
    path = tmp_path / "model.onnx"
    assert cli("export", name, "-o", path).exit_code == 0
    graph, network = from_pretrained(path), from_pretrained(name, device="cpu")
    with in_float32():
        assert apart(graph.inpaint(PICTURE, HOLE), network.inpaint(PICTURE, HOLE)) <= 1
        if network.method.varies:
            assert apart(graph.inpaint(PICTURE, HOLE, seed=7), network.inpaint(PICTURE, HOLE, seed=7)) <= 1
            assert apart(graph.inpaint(PICTURE, HOLE, seed=7), graph.inpaint(PICTURE, HOLE)) > 10
    assert b"inpaintkit_plugins/" not in path.read_bytes()
    assert "--overwrite" in cli("export", name, "-o", path).stderr


def test_a_plugins_noise_becomes_inputs_and_its_graph_runs_without_torch(tmp_path):
    def forward(image, hole):
        noisy = 0.5 + 0.1 * torch.randn_like(image) * torch.rand(1, 3, 1, 1) + 0.1 * torch.randn_like(hole)
        return {"image": noisy, "uncertainty": hole / 5}

    path = export(model_of(forward), tmp_path / "mine.onnx")
    assert [each.name for each in onnx.load(path).graph.input] == ["image", "mask", "noise_0", "noise_1", "noise_2"]
    ours, theirs = (
        m.inpaint(PICTURE, HOLE, seed=3, return_uncertainty=True) for m in (from_pretrained(path), model_of(forward))
    )
    assert apart(ours[0], theirs[0]) <= 1 and ours[1] == pytest.approx(theirs[1])
    code = "import sys, numpy, inpaintkit; inpaintkit.inpaint(numpy.ones((9, 9)), numpy.eye(9) > 0, model=sys.argv[1])"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit('torch' in sys.modules)", path], check=True)


def test_ffts_are_exported_with_free_sides(tmp_path, capfd):
    def forward(image, hole):
        return {"image": torch.fft.irfft2(torch.fft.rfft2(image).roll(1, 1), image.shape[-2:]).flip(2)}

    model = model_of(forward)
    graph = from_pretrained(export(model, tmp_path / "mine.onnx"))
    assert apart(graph.inpaint(PICTURE, HOLE), model.inpaint(PICTURE, HOLE)) <= 1
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("telea", "not a network"),
        (model_of(lambda image, hole: {"image": torch.from_numpy(image.numpy()[:, :, ::-1].copy())}), "cannot hold"),
        (model_of(lambda image, hole: {"image": image + 1 / int(image.shape[3])}), "levels apart"),
    ],
)
def test_what_cannot_be_exported_says_why_and_leaves_no_file(model, cause, tmp_path):
    with pytest.raises(InpaintError, match=f"cannot be exported: .*{cause}"):
        export(model, tmp_path / "mine.onnx")
    assert not list(tmp_path.iterdir())


def test_noise_equals_that_of_torch():
    kinds = [(True, 48), (False, 5), (True, 21), (True, 16)]
    draws = [Draw(str(number), normal, False, [[count, 0, 0]]) for number, (normal, count) in enumerate(kinds)]
    stream = torch.Generator().manual_seed(2**32 + 5)
    for (normal, count), ours in zip(kinds, noise_for(draws, 2**32 + 5, 1, 1).values(), strict=True):
        np.testing.assert_allclose(ours, (torch.randn if normal else torch.rand)(count, generator=stream), atol=1e-5)
