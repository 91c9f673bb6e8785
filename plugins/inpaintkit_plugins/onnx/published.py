"""Large models that others trained and published. Their files are fetched on first use."""

from inpaintkit.interfaces import import_extra
from inpaintkit_plugins.layers.pretrained import fetch
from inpaintkit_plugins.onnx.runner import Onnx


class Published(Onnx):
    repository: str
    file: str
    terms: str

    def __init__(self) -> None:
        import_extra("onnxruntime", "onnx")  # before the download, which would be of no use without it
        super().__init__(str(fetch(self.repository, self.file, self.terms)))


class Lama(Published):
    """Suvorov et al., "Resolution-robust Large Mask Inpainting with Fourier Convolutions" (WACV 2022): Carve's port."""

    repository, file, terms = "Carve/LaMa-ONNX", "lama_fp32.onnx", "208 MB, Apache-2.0"


class MiGan(Published):
    """Sargsyan et al., "MI-GAN: A Simple Baseline for Image Inpainting on Mobile Devices" (ICCV 2023)."""

    repository, file, terms = "andraniksargsyan/migan", "migan_pipeline_v2.onnx", "28 MB, MIT"
