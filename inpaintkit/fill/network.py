"""A generator as a method. Only this part of the pipeline needs torch."""

import numpy as np
import torch

from inpaintkit.interfaces import Fill, Generator, Method, Needs, Task


class NetworkMethod(Method):
    def __init__(self, generator: Generator, device: torch.device) -> None:
        self.generator, self.device = generator, device
        for need in Needs.__annotations__:
            setattr(self, need, getattr(generator, need))

    @torch.inference_mode()
    def fill(self, task: Task) -> Fill:
        image = torch.from_numpy(np.ascontiguousarray(task.image.transpose(2, 0, 1))).to(self.device)
        unknown = torch.from_numpy(~task.known).to(self.device, torch.float32)
        # The caller's random numbers neither move nor matter.
        with torch.random.fork_rng([self.device] * (self.device.type != "cpu"), device_type=self.device.type):
            (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(task.seed)
            outputs = self.generator(image[None], unknown[None, None])
        uncertainty = outputs["uncertainty"][0, 0].float().cpu().numpy() if "uncertainty" in outputs else None
        return Fill(outputs["image"][0].float().permute(1, 2, 0).contiguous().cpu().numpy(), uncertainty)
