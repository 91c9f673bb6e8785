"""Scores of a fill against the truth, one value per image.

Images are float (B, C, H, W) in [0, 1]; one truth may serve a batch of fills. Holes and regions are (B, 1, H, W), 1 on
the pixels meant. Without a `region`, the whole image is scored. torchmetrics is slow to import, so it loads on use.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit.errors import InpaintError

PSNR_CAP = 60.0
SSIM_WINDOW = 11
LPIPS_BACKBONE = "timm/vgg16.tv_in1k"


def _mean(values: Tensor, region: Tensor | None) -> Tensor:
    values = values.mean(1, keepdim=True)
    if region is None:
        return values.mean((1, 2, 3))
    return (values * region).sum((1, 2, 3)) / region.sum((1, 2, 3)).clamp_min(1e-6)


def mse(fill: Tensor, truth: Tensor, region: Tensor | None = None) -> Tensor:
    return _mean((fill - truth).square(), region)


def mae(fill: Tensor, truth: Tensor, region: Tensor | None = None) -> Tensor:
    return _mean((fill - truth).abs(), region)


def psnr(fill: Tensor, truth: Tensor, region: Tensor | None = None) -> Tensor:
    """In dB with peak 1, capped so that one exact fill cannot make a mean infinite."""
    return (-10 * mse(fill, truth, region).log10()).clamp_max(PSNR_CAP)


def ssim(fill: Tensor, truth: Tensor, region: Tensor | None = None) -> Tensor:
    """Wang et al. (2004): an 11 x 11 Gaussian window of sigma 1.5, averaged over channels."""
    from torchmetrics.functional.image import structural_similarity_index_measure

    if min(fill.shape[-2:]) < SSIM_WINDOW:
        return fill.new_full((len(fill),), torch.nan)
    fill, truth = (x.contiguous(memory_format=torch.channels_last) for x in (fill, truth.expand_as(fill)))
    _, similarity = structural_similarity_index_measure(fill, truth, data_range=1.0, return_full_image=True)
    # torchmetrics also averages windows that hang over the border; the paper and scikit-image do not.
    inner = slice(SSIM_WINDOW // 2, -(SSIM_WINDOW // 2))
    return _mean(similarity[..., inner, inner], None if region is None else region[..., inner, inner])


def _blur(image: Tensor, sigma: float = 1.5) -> Tensor:
    radius, channels = round(4 * sigma), image.shape[1]
    bell = (-torch.arange(-radius, radius + 1).to(image).square() / (2 * sigma**2)).softmax(0).repeat(channels, 1, 1, 1)
    padded = F.pad(image, [radius] * 4, mode="replicate")
    return F.conv2d(F.conv2d(padded, bell, groups=channels), bell.mT, groups=channels)


def grain(fill: Tensor, truth: Tensor, hole: Tensor) -> Tensor:
    """Fine detail in the hole, as a multiple of the truth's: 1 is right, near 0 is a blur, over 1 is noise."""

    def detail(image: Tensor) -> Tensor:
        grey = image.mean(1, keepdim=True)
        return _mean((grey - _blur(grey)).abs(), hole) + 0.05 / 255  # keeps the ratio at 1 on a flat colour

    return detail(fill) / detail(truth)


def rim(fill: Tensor, truth: Tensor, hole: Tensor, region: Tensor | None = None) -> Tensor:
    """The colour step that the fill adds at the hole's edge, in 8-bit levels: the local mean error just inside it."""
    known = (1 - hole) if region is None else (1 - hole) * region
    band = hole * F.max_pool2d(F.max_pool2d(known, (5, 1), 1, (2, 0)), (1, 5), 1, (0, 2))
    # Averaging along the band first lets unmatched grain cancel, and leaves the offset that the eye sees as an outline.
    offset = _blur((fill - truth) * band, 3) / _blur(band, 3).clamp_min(1e-6)
    return 255 * _mean(offset.abs(), band)


class _WinogradConv(nn.Module):
    """The same 3 x 3 convolution through NNPACK, which needs far fewer multiplications than torch's default."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.conv = conv

    def forward(self, maps: Tensor) -> Tensor:
        weight, bias = self.conv.weight, self.conv.bias
        # It is quick for single images only.
        results = [torch._nnpack_spatial_convolution(one, weight, bias, [1, 1]) for one in maps.split(1)]
        return results[0] if len(results) == 1 else torch.cat(results)


class Lpips:
    """LPIPS-VGG (Zhang et al. 2018): torchmetrics' network and linear layers, on timm's copy of the VGG-16 weights."""

    smallest = 16

    def __init__(self, device: torch.device | str = "cpu") -> None:
        from importlib.resources import files

        from safetensors import safe_open

        weights = self._backbone()
        from torchmetrics.functional.image.lpips import ScalingLayer, _NoTrainLpips

        # On the meta device, VGG's 124M classifier weights, which LPIPS never uses, cost no time or memory.
        with torch.device("meta"):
            self.net = _NoTrainLpips(pretrained=False, net="vgg", pnet_rand=True).net
        with safe_open(weights, "pt") as stored:
            state = {key: stored.get_tensor(f"features.{key.partition('.')[2]}") for key in self.net.state_dict()}
        self.net.load_state_dict(state, assign=True)
        # Winograd's method was measured to win on AVX2; wider vectors and GPUs keep their own kernels.
        avx2 = torch.device(device).type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX2"
        self.layout = torch.channels_last
        if avx2 and torch._nnpack_available():
            self.layout = torch.contiguous_format
            for block in self.net.children():
                for name, layer in block.named_children():
                    if isinstance(layer, nn.Conv2d):
                        setattr(block, name, _WinogradConv(layer))
        self.net.to(device).to(memory_format=self.layout)
        self.scaling = ScalingLayer().to(device)
        linear = torch.load(str(files("torchmetrics") / "functional/image/lpips_models/vgg.pth"), map_location=device)
        self.linear = [linear[f"lin{layer}.model.1.weight"] for layer in range(5)]

    @staticmethod
    def _backbone() -> str:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(LPIPS_BACKBONE, "model.safetensors")
        try:
            return cached if isinstance(cached, str) else hf_hub_download(LPIPS_BACKBONE, "model.safetensors")
        except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
            raise InpaintError(
                f"LPIPS needs {LPIPS_BACKBONE} (553 MB) from the Hugging Face Hub, which did not download "
                f"({type(error).__name__})."
            ) from error

    @torch.no_grad()
    def features(self, image: Tensor) -> list[Tensor]:
        """Unit-length features at five depths. Keep a truth's to judge many fills of it."""
        scaled = self.scaling(2 * image - 1).contiguous(memory_format=self.layout)
        return [maps.mul_((maps.square().sum(1, keepdim=True) + 1e-8).rsqrt()) for maps in self.net(scaled)]

    def distance(self, fill: Tensor, truth: list[Tensor], region: Tensor | None = None) -> Tensor:
        """From fills to the `features` of their truth."""
        total = fill.new_zeros(len(fill))
        for ours, theirs, weight in zip(self.features(fill), truth, self.linear, strict=True):
            apart = ours.sub_(theirs).square_().mul_(weight).sum(1, keepdim=True)
            total += _mean(
                apart, None if region is None else F.adaptive_avg_pool2d(region, (apart.size(2), apart.size(3)))
            )
        return total

    def __call__(self, fill: Tensor, truth: Tensor) -> Tensor:
        # A pair at a time: VGG's maps take 32 MB for each 256 x 256 image, and batches gain nothing on a CPU.
        pairs = zip(fill.split(1), truth.expand_as(fill).split(1), strict=True)
        return torch.cat([self.distance(one, self.features(other)) for one, other in pairs])
