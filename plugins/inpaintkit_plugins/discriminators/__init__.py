"""Discriminators from the papers. In all of them a high logit means fake."""

from inpaintkit import Register, hookimpl

DISCRIMINATORS = {
    "segmentor": ("segmentor:Segmentor", "Finds the filled pixels, at three scales (SAAD)"),
    "patchgan": ("patchgan:PatchGAN", "Scores patches; plain, region (TMGAN) or spectral normalisation"),
    "global": ("global_local:Global", "One score for the whole picture (CE)"),
    "global-local": ("global_local:GlobalLocal", "One score from the picture and a crop of the hole (GLCIC)"),
    "global-local-patch": ("global_local:GlobalLocalPatch", "Scores for patches of the picture and of a crop (GLPG)"),
    "two-critics": ("global_local:TwoCritics", "Separate critics for the picture and a crop (CAM)"),
}


@hookimpl
def inpaintkit_register(register: Register) -> None:
    for name, (target, summary) in DISCRIMINATORS.items():
        register("discriminator", name, summary, f"{__name__}.{target}")
