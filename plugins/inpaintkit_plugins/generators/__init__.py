"""Generators from the papers."""

from inpaintkit import Register, hookimpl

NETWORKS = {
    "tmgan": ("tmgan:TMGAN", "Four generators, from an eighth of the size to all of it (TMGAN)"),
    "dilated-unet": ("dilated_unet:DilatedUNet", "U-Net with a dilated middle (SAAD)"),
    "context-encoder": ("context_encoder:ContextEncoder", "Encoder and decoder around one code (CE)"),
    "completion-net": ("completion_net:CompletionNet", "Dilated encoder and decoder; can Poisson-blend (GLCIC)"),
    "contextual-attention": ("contextual_attention:ContextualAttention", "A coarse fill, refined by attention (CAM)"),
}


@hookimpl
def inpaintkit_register(register: Register) -> None:
    for name, (target, summary) in NETWORKS.items():
        register("generator", name, summary, f"{__name__}.{target}")
    summary = "Smooth interpolation (Gortler et al. 1996), which most zoo networks start from"
    register("generator", "push-pull", summary, f"{__name__}.push_pull:PushPull", weightless=True)
    summary = "Sharpens a draft by matching VGG patches (HR); very slow, and downloads 553 MB"
    note = "It optimises with the VGG that LPIPS uses, so LPIPS flatters it."
    register("generator", "hr", summary, f"{__name__}.neural_patches:NeuralPatches", weightless=True, note=note)
