import numpy as np
import pytest
import torch
from huggingface_hub import constants
from PIL import Image

import inpaintkit_zoo
from inpaintkit import InpaintError, from_pretrained, registry
from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs
from inpaintkit.hub.publish import push
from inpaintkit_zoo import publish as zoo_publish

RECIPE = """
format = 1
summary = "A tiny U-Net."
generator = { name = "dilated-unet", width = 4 }
data = [{ name = "sample" }]
validation = { images = 1, size = 64 }

[[stages]]
steps = 2
size = 64
batch = 1
losses = [{ name = "l1" }]
"""


def save(folder, seed=0):
    torch.manual_seed(seed)
    generator, spec = configs.create({"name": "dilated-unet", "width": 4})
    checkpoint.write(folder, generator.state_dict(), {"format": configs.FORMAT, "generator": spec}, half=True)
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


def weights(model, **options):
    return checkpoint.checksum(from_pretrained(model, **options).generator.state_dict())


def test_a_fine_tuned_model_comes_back_the_same_on_an_empty_cache(hub, cli, tmp_path):
    boards, run = tmp_path / "secret-client" / "boards", tmp_path / "run"
    boards.mkdir(parents=True)
    pictures = np.random.default_rng(0).integers(256, size=(4, 80, 80, 3), dtype=np.uint8)
    for number, picture in enumerate(pictures):
        Image.fromarray(picture).save(boards / f"{number}.png")
    start = save(tmp_path / "start")
    trained = cli("train", start / "recipe.toml", "--init", start, "--data", boards, "--steps", 2, "--out", run)
    assert trained.exit_code == 0, trained.stderr

    pushed = cli("push", run, "me/oak")

    repository = hub.repositories["me/oak"]
    assert (pushed.exit_code, pushed.stdout) == (0, repository.head + "\n")
    assert set(repository.files) == {"config.json", "model.safetensors", "README.md", "recipe.toml"}
    assert [name for name, content in repository.files.items() if b"secret-client" in content] == []
    assert weights("me/oak") == weights(run) != weights(start)
    hole = np.eye(80, dtype=bool)
    assert np.array_equal(*(from_pretrained(each).inpaint(pictures[0], hole) for each in ("me/oak", run)))


def test_files_go_up_byte_for_byte_and_private_unless_asked(hub, cli, tmp_path):
    folder = save(tmp_path / "model")
    cli("push", folder, "me/closed")
    cli("push", folder, "me/open", "--public")
    assert [each.private for each in hub.repositories.values()] == [True, False]
    assert hub.repositories["me/open"].files == {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_model_in_memory_goes_up_as_it_is_now(hub, tmp_path):
    model = from_pretrained(save(tmp_path / "model"))
    next(model.generator.parameters()).data += 1
    push(model, "me/oak")
    assert weights("me/oak") == weights(model) != weights(tmp_path / "model")


def test_a_revision_pins_the_weights(hub, tmp_path):
    old, new = save(tmp_path / "old", seed=1), save(tmp_path / "new", seed=2)
    first = push(old, "me/oak")
    assert weights("me/oak") == weights(old)
    push(new, "me/oak")
    assert weights("me/oak", revision=first) == weights(old) != weights("me/oak") == weights(new)
    with pytest.raises(InpaintError, match="Revision Not Found"):
        from_pretrained("me/oak", revision="v9")


def test_the_cache_saves_a_second_download_and_serves_offline(hub, tmp_path, monkeypatch):
    folder = save(tmp_path / "model")
    push(folder, "me/oak")
    from_pretrained("me/oak")
    hub.requests.clear()
    from_pretrained("me/oak")
    assert [path for method, path in hub.requests if method == "GET" and "/resolve/" in path] == []

    hub.requests.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert weights("me/oak") == weights(folder)
    with pytest.raises(InpaintError, match=r"me/other.*cache"):
        from_pretrained("me/other")
    assert hub.requests == []


def test_only_the_checkpoint_is_downloaded_and_an_altered_one_is_refused(hub, tmp_path):
    push(save(tmp_path / "model"), "me/oak")
    files = hub.repositories["me/oak"].files
    files["pytorch_model.bin"] = b"a pickle"
    files["model.safetensors"] = files["model.safetensors"][:-2] + b"\x12\x34"
    with pytest.raises(InpaintError, match="checksum"):
        from_pretrained("me/oak")
    assert not any("pytorch_model" in path for _, path in hub.requests)


def test_without_a_login_the_message_says_how_to_log_in(hub, cli, tmp_path, monkeypatch):
    push(save(tmp_path / "model"), "me/closed")
    monkeypatch.delenv("HF_TOKEN")
    result = cli("push", tmp_path / "model", "me/oak")
    assert result.exit_code == 1
    assert result.stderr == "Error: The Hub refused 'me/oak': you are not logged in. Run: hf auth login\n"
    with pytest.raises(InpaintError, match="me/closed"):
        from_pretrained("me/closed")


@pytest.mark.parametrize(
    ("model", "repository", "cause"),
    [("telea", "me/x", "no checkpoint"), ("cut", "me/x", "cut short"), ("whole", "x", "your-name/model-name")],
)
def test_nothing_is_created_for_a_push_that_cannot_work(hub, cli, tmp_path, monkeypatch, model, repository, cause):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "whole")
    (save(tmp_path / "cut") / "model.safetensors").write_bytes(b"\x08")
    result = cli("push", model, repository)
    assert (result.exit_code, hub.requests) == (1, [])
    assert cause in result.stderr


@pytest.fixture
def zoo(tmp_path, monkeypatch):
    """A zoo of two small checkpoints in place of the real one."""
    for seed, name in enumerate(["weave", "oak"]):
        save(tmp_path / "zoo" / name, seed)
    monkeypatch.setattr(inpaintkit_zoo, "HERE", tmp_path / "zoo")
    yield tmp_path / "zoo"
    registry._all_entries.cache_clear()


def test_publishing_the_zoo_points_its_entries_at_pinned_revisions(hub, zoo, tmp_path, monkeypatch, capsys):
    expected = weights(zoo / "weave")
    zoo_publish.main(["lab"], standalone_mode=False)
    assert "oak\tlab/inpaintkit-oak\t" in capsys.readouterr().out
    push(save(tmp_path / "later", seed=9), "lab/inpaintkit-weave")
    (zoo / "weave" / "model.safetensors").unlink()
    assert set(zoo_publish.publish("lab")) == {"weave", "oak"}

    monkeypatch.delenv("HF_TOKEN")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "a new user's cache"))
    registry._all_entries.cache_clear()
    assert weights("weave") == expected


def test_a_zoo_that_users_could_not_load_is_not_pointed_at(hub, zoo):
    push(zoo / "weave", "lab/inpaintkit-weave")
    with pytest.raises(InpaintError, match="private"):
        zoo_publish.publish("lab")
    assert not (zoo / "hub.toml").exists()
