"""Losses, the papers' and ours. They measure pictures in [0, 1]."""

from inpaintkit import Register, hookimpl

LOSSES = {
    "l1": ("pixels:L1", "Mean absolute error (TMGAN)"),
    "l2": ("pixels:L2", "Mean squared error (SAAD, CE, GLCIC)"),
    "discounted-l1": ("pixels:DiscountedL1", "Absolute error that counts less deep in the hole (CAM)"),
    "lbp": ("lbp:LBP", "Difference of local binary patterns, for texture (TMGAN)"),
    "perceptual": ("perceptual:Perceptual", "Difference of ResNet-18 features (after Johnson et al. 2016)"),
    "feature-matching": ("matching:FeatureMatching", "Difference of the discriminator's features (pix2pixHD, LaMa)"),
    "log-error": ("pixels:LogError", "Each image's PSNR, as a loss"),
    "grain": ("grain:Grain", "Keeps as much fine detail as the truth has"),
    "laplace": ("pixels:Laplace", "Teaches a last channel to predict the error"),
    "lsgan": ("adversarial:LeastSquares", "Least-squares adversarial objective (TMGAN)"),
    "bce": ("adversarial:CrossEntropy", "Cross-entropy adversarial objective (SAAD, CE, GLCIC)"),
    "wgan-gp": ("adversarial:Wasserstein", "Wasserstein objective with a gradient penalty in the hole (CAM)"),
    "r1": ("adversarial:R1", "Penalty on the discriminator's gradient at real pictures (SAAD)"),
}


@hookimpl
def inpaintkit_register(register: Register) -> None:
    for name, (target, summary) in LOSSES.items():
        register("loss", name, summary, f"{__name__}.{target}")
