import sys

import numpy as np
import onnx
import pytest
import torch
from huggingface_hub import HfApi
from PIL import Image

from inpaintkit import InpaintError, from_pretrained, registry
from inpaintkit.bench import bench
from inpaintkit.interfaces import Task

# Each graph fills with the mean of the known pixels, under another model's conventions.
MEAN = """
    axes = Constant<value_ints = [2, 3]>()
    one = Constant<value_float = 1.0>()
    white = Constant<value_float = 255.0>()
    {before}
    other = Sub(one, keep)
    known = Mul(picture, keep)
    total = ReduceSum(known, axes)
    count = ReduceSum(keep, axes)
    mean = Div(total, count)
    patch = Mul(mean, other)
    filled = Add(known, patch)
    {after}
"""
HOLE_MARKED, AS_IT_IS = "picture = Identity(image) keep = Sub(one, mask)", "result = Identity(filled)"
GRAPHS = {
    "lama": ("float[1,3,512,512] image, float[1,1,512,512] mask", HOLE_MARKED, "result = Mul(filled, white)"),
    "free sides, mask first": ("float[N,1,H,W] mask, float[N,3,H,W] image", HOLE_MARKED, AS_IT_IS),
    "grey": ("float[1,1,H,W] mask, float[1,1,H,W] image", HOLE_MARKED, AS_IT_IS),
    "white keeps": (
        "float[1,3,H,W] image, float[1,1,H,W] mask",
        "picture = Identity(image) keep = Identity(mask)",
        AS_IT_IS,
    ),
    "bytes": (
        "uint8[1,3,H,W] image, uint8[1,1,H,W] mask",
        "picture = Cast<to = 1>(image) bytes = Cast<to = 1>(mask) keep = Div(bytes, white)",
        "whole = Round(filled) result = Cast<to = 2>(whole)",
    ),
    "stacked": (
        "float[1,4,256,256] input",
        "sizes = Constant<value_ints = [1, 3]>() centred, picture = Split<axis = 1>(input, sizes)"
        " half = Constant<value_float = 0.5>() keep = Add(centred, half)",
        AS_IT_IS,
    ),
}


def write_graph(path, inputs, body):
    kind = "uint8" if "uint8" in inputs else "float"
    text = f'<ir_version: 9, opset_import: ["": 18]> fill ({inputs}) => ({kind}[A,B,C,D] result) {{ {body} }}'
    onnx.save(onnx.parser.parse_model(text), path)
    return path


@pytest.mark.parametrize("name", GRAPHS)
def test_each_convention_fills_with_the_right_colour(name, cli, tmp_path):
    inputs, before, after = GRAPHS[name]
    graph = write_graph(tmp_path / "model.ONNX", inputs, MEAN.format(before=before, after=after))
    colour, hole = np.array([200, 120, 40]), np.zeros((90, 700), bool)
    hole[30:50, 10:40] = hole[40:60, 640:] = True
    picture = (colour + np.random.default_rng(0).integers(-30, 31, (90, 700, 3))).astype(np.uint8)
    Image.fromarray(picture).save(tmp_path / "in.png")
    Image.fromarray(hole).save(tmp_path / "hole.png")

    result = cli(
        "fill", tmp_path / "in.png", "--mask", tmp_path / "hole.png", "--model", graph, "-o", tmp_path / "o.png"
    )

    assert result.exit_code == 0, result.stderr
    assert "badly" not in result.stderr
    filled = np.asarray(Image.open(tmp_path / "o.png"))
    assert np.abs(filled[hole] - colour).max() <= 2
    assert np.array_equal(filled[~hole], picture[~hole])


class Exported(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.mix = torch.nn.Conv2d(4, 3, 5, padding=2)

    def forward(self, image, mask):
        return 255 * self.mix(torch.cat([image, mask], 1)).sigmoid()


@pytest.mark.filterwarnings("ignore")
def test_an_exported_network_gives_what_it_gave_in_torch(tmp_path):
    torch.manual_seed(0)
    network, image, hole = Exported().eval(), torch.rand(2, 3, 64, 64), (torch.rand(2, 1, 64, 64) < 0.3).float()
    torch.onnx.export(network, (image[:1], hole[:1]), tmp_path / "net.onnx", dynamo=False)
    image, unknown = (image * (1 - hole))[:1], hole[0, 0].bool().numpy()
    task = Task(image[0].permute(1, 2, 0).numpy(), unknown, ~unknown, ~unknown)
    filled = torch.from_numpy(from_pretrained(tmp_path / "net.onnx").method.fill(task).image)
    torch.testing.assert_close(filled.permute(2, 0, 1), network(image, hole[:1])[0] / 255)


def test_a_pipeline_that_blends_its_input_back_in_leaves_no_outline(tmp_path):
    inputs, before, after = GRAPHS["bytes"]
    blend = """
        soft = AveragePool<kernel_shape = [5, 5], pads = [2, 2, 2, 2]>(other)
        change = Sub(mean, picture)
        part = Mul(change, soft)
        blended = Add(picture, part)
    """
    body = MEAN.format(before=before, after=blend + after.replace("filled", "blended"))
    picture, hole = np.full((64, 64, 3), 200, np.uint8), np.pad(np.ones((24, 24), bool), 20)
    picture[0, 0] = picture[hole] = 0  # so that the range of the known pixels does not hide an outline
    filled = from_pretrained(write_graph(tmp_path / "pipeline.onnx", inputs, body)).inpaint(picture, hole)
    assert (filled[hole] == 200).all()


@pytest.mark.parametrize(
    ("name", "repository", "file", "convention", "terms"),
    [
        ("lama", "Carve/LaMa-ONNX", "lama_fp32.onnx", "lama", "208 MB, Apache-2.0"),
        ("migan", "andraniksargsyan/migan", "migan_pipeline_v2.onnx", "bytes", "28 MB, MIT"),
    ],
)
def test_a_published_model_states_its_terms_and_downloads_once(
    name, repository, file, convention, terms, hub, tmp_path, caplog
):
    with pytest.raises(InpaintError, match=f"did not download from {repository}"):
        from_pretrained(name)
    inputs, before, after = GRAPHS[convention]
    HfApi().create_repo(repository)
    graph = write_graph(tmp_path / file, inputs, MEAN.format(before=before, after=after))
    hub.repositories[repository].files[file] = graph.read_bytes()
    caplog.clear()
    picture = np.random.default_rng(0).integers(100, 201, (60, 60, 3), np.uint8)
    assert abs(from_pretrained(name).inpaint(picture, np.eye(60) > 0).diagonal() - 150.0).max() <= 3
    assert terms in caplog.text and terms.split(",")[0] in registry.find("model", name).summary
    hub.requests.clear()
    assert bench(name, limit=1, size=32, lpips=False)["models"][0]["trained_on"] == "Places2, by its authors"
    assert not hub.requests


@pytest.mark.parametrize(
    ("inputs", "body", "cause"),
    [
        ("float[1,3,64,64] image", "result = Identity(image)", "should take image"),
        ("float[1,64,64,3] image, float[1,64,64,1] mask", "result = Identity(image)", "should take image"),
        ("float[1,3,64,96] image, float[1,1,64,96] mask", "result = Identity(image)", "64 x 96"),
        ("float[1,3,64,64] image, float[1,1,64,64] mask", "result = Identity(mask)", "should be equal"),
    ],
)
def test_a_graph_for_another_job_is_refused(inputs, body, cause, tmp_path):
    with pytest.raises(InpaintError, match=cause):
        from_pretrained(write_graph(tmp_path / "model.onnx", inputs, body))


def test_a_graph_that_fills_nothing_gets_a_warning(tmp_path, caplog):
    from_pretrained(write_graph(tmp_path / "model.onnx", GRAPHS["lama"][0], "result = Identity(image)"))
    assert "badly" in caplog.text


def test_a_broken_file_and_a_missing_extra_are_named(tmp_path, monkeypatch):
    (tmp_path / "cut.onnx").write_bytes(b"\x08\x09\x3a")
    with pytest.raises(InpaintError, match=r"cut\.onnx is not an ONNX graph"):
        from_pretrained(tmp_path / "cut.onnx")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InpaintError, match=r"pip install \"\.\[onnx\]\""):
        from_pretrained(tmp_path / "cut.onnx")
