import json

import pytest
import torch
from safetensors.torch import load_file, save_file

from inpaintkit import InpaintError, from_pretrained
from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs


@pytest.fixture
def saved(tmp_path):
    generator, spec = configs.create({"name": "dilated-unet", "width": 4})
    checkpoint.write(tmp_path / "model", generator.state_dict(), {"format": 1, "generator": spec})
    return tmp_path / "model"


def edit_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


def test_a_saved_model_loads_the_same_even_over_itself(saved, tmp_path):
    model = from_pretrained(saved)
    before = checkpoint.checksum(model.generator.state_dict())
    for folder in (tmp_path / "copy", saved):
        model.save_pretrained(folder)
        again = from_pretrained(str(folder))
        assert (again.config, checkpoint.checksum(again.generator.state_dict())) == (model.config, before)


def test_defaults_are_stored_so_that_later_releases_may_change_them(saved):
    assert "start" in from_pretrained(saved).config["generator"]


def test_a_method_without_weights_can_be_saved(tmp_path):
    from_pretrained("telea").save_pretrained(tmp_path)
    assert from_pretrained(tmp_path).config["generator"]["name"] == "telea"


def test_loading_leaves_the_random_numbers_alone(saved):
    before = torch.get_rng_state()
    from_pretrained(saved)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-9], "cut short"),
        (lambda data: b"", "cut short"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "altered"),
    ],
)
def test_a_damaged_weight_file_is_refused(saved, damage, message):
    weights = saved / "model.safetensors"
    weights.write_bytes(damage(weights.read_bytes()))
    with pytest.raises(InpaintError, match=f"model.safetensors.*{message}"):
        from_pretrained(saved)


def test_weights_with_a_tensor_missing_are_refused(saved):
    path = saved / "model.safetensors"
    weights, notes = checkpoint.read_tensors(path)
    dropped, _ = weights.popitem()
    checkpoint.write_tensors(path, weights, notes)
    with pytest.raises(InpaintError, match=f"'{dropped}' is absent"):
        from_pretrained(saved)
    save_file(load_file(path), saved / "foreign")
    (saved / "foreign").replace(path)
    with pytest.raises(InpaintError, match="not written by inpaintkit"):
        from_pretrained(saved)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda config: config.update(format=2), "format 2.*Upgrade"),
        (lambda config: config.pop("format"), "no format version"),
        (lambda config: config.update(auto_map="os:system"), "auto_map"),
        (lambda config: config["generator"].update(name="os:system"), "No installed plugin.*os:system"),
        (lambda config: config["generator"].update(width=8), "another generator"),
    ],
)
def test_a_wrong_config_is_refused(saved, change, message):
    edit_config(saved, change)
    with pytest.raises(InpaintError, match=message):
        from_pretrained(saved)


def test_a_pickle_is_refused(saved):
    (saved / "model.safetensors").unlink()
    torch.save({}, saved / "pytorch_model.bin")
    for source in (saved, saved / "pytorch_model.bin"):
        with pytest.raises(InpaintError, match="pickles never"):
            from_pretrained(source)


def test_weights_that_are_not_finite_are_never_saved(saved):
    model, before = from_pretrained(saved), (saved / "model.safetensors").read_bytes()
    next(model.generator.parameters()).data.fill_(torch.nan)
    with pytest.raises(InpaintError, match="not finite"):
        model.save_pretrained(saved)
    assert (saved / "model.safetensors").read_bytes() == before


def test_a_miss_says_where_it_looked_and_what_was_meant(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InpaintError, match=f"{tmp_path}.*Did you mean 'telea'"):
        from_pretrained("tellea")


def test_an_unusable_device_is_named():
    with pytest.raises(InpaintError, match="device 'abacus'"):
        from_pretrained("mean", device="abacus")
