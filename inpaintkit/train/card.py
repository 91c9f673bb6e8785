"""The model card that a training run leaves beside its weights."""

from typing import Any

from inpaintkit.files.markup import markdown_literal


def model_card(config: dict[str, Any]) -> str:
    training = config["training"]
    facts = {
        "Generator": markdown_literal(config["generator"]["name"]),
        "Data": ", ".join(map(markdown_literal, training["data"])),
        "Training": f"{training['steps']} steps in {training['minutes']} minutes on {training['device']}",
    }
    if "init" in training:
        facts["Started from"] = markdown_literal(training["init"]["name"])
    if "validation" in training:
        facts["Held-out scores"] = ", ".join(f"{name} {value:.4g}" for name, value in training["validation"].items())
    return (
        "---\nlibrary_name: inpaintkit\npipeline_tag: image-to-image\ntags: [inpainting]\n---\n\n"
        "# An inpaintkit checkpoint\n\n"
        + "".join(f"- {name}: {fact}\n" for name, fact in facts.items())
        + "\nLoad it with `inpaintkit.from_pretrained`. `recipe.toml` holds the training settings.\n"
    )
