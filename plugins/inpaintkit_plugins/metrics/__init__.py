"""The benchmark's scores."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    def metric(name: str, summary: str, target: str, **details: object) -> None:
        register("metric", name, summary, f"{__name__}.{target}", **details)

    metric(
        "psnr", "PSNR, of the picture and of the hole, with MSE and MAE", "errors:Psnr", default=True, validates=True
    )
    metric("ssim", "Structural similarity", "errors:Ssim", default=True, validates=True)
    metric("lpips", "LPIPS and MPS: slow on a CPU; downloads 553 MB", "lpips:Lpips", default=True, switch=True)
    metric("grain", "Fine detail, as a multiple of the truth's", "texture:Grain", default=True, validates=True)
    metric("contrast", "Contrast at five scales, as a multiple of the truth's", "texture:Contrast", default=True)
    metric("rim", "The colour step at the hole's edge", "texture:Rim", default=True)
    metric("spot", "How well a probe finds the fills of a set; downloads 88 MB", "spot:Spot")
    metric("fid", "FID and KID: need the fid extra and thousands of pictures; downloads 96 MB", "fid:Fid", switch=True)
