"""The random inputs of an exported graph, drawn without torch but equal to what torch draws on a CPU."""

from dataclasses import dataclass

import numpy as np

BLOCK = 16


@dataclass(frozen=True)
class Draw:
    name: str
    normal: bool
    """If not, it is uniform in [0, 1)."""
    restarts: bool
    """Whether it has a stream of its own, which begins at the seed. The others take turns on one stream."""
    shape: list[list[float]]
    """Each side is the sum of these multiples of 1, the picture's height and its width."""

    def shape_at(self, height: int, width: int) -> tuple[int, ...]:
        return tuple(round(np.dot(side, (1, height, width))) for side in self.shape)


def noise_for(draws: list[Draw], seed: int, height: int, width: int) -> dict[str, np.ndarray]:
    def stream() -> np.random.RandomState:
        return np.random.RandomState(seed % 2**32)  # the same Mersenne Twister, seeded in the same way

    shared, drawn = stream(), {}
    for draw in draws:
        shape, source = draw.shape_at(height, width), stream() if draw.restarts else shared
        drawn[draw.name] = (_normal if draw.normal else _uniform)(source, int(np.prod(shape))).reshape(shape)
    return drawn


def _uniform(stream: np.random.RandomState, count: int) -> np.ndarray:
    return (stream.randint(2**32, size=count, dtype=np.uint32) % 2**24).astype(np.float32) / 2**24


def _normal(stream: np.random.RandomState, count: int) -> np.ndarray:
    """Box and Muller's transform, in blocks. A last part block is drawn again whole, over the end of the one before."""

    def transformed(uniform: np.ndarray) -> np.ndarray:
        first, second = uniform.reshape(-1, 2, BLOCK // 2).swapaxes(0, 1)
        radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * np.pi * second
        return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1).ravel()

    values, whole = _uniform(stream, count), count - count % BLOCK
    values[:whole] = transformed(values[:whole])
    if whole < count:
        values[-BLOCK:] = transformed(_uniform(stream, BLOCK))[-count:]
    return values
