import numpy as np
import pytest

from inpaintkit.bench.statistics import mean_and_interval, paired_p, units
from inpaintkit.compare.seeds import welch


def test_the_interval_matches_theory_and_passes_over_nan():
    values = np.random.default_rng(0).normal(30, 2, (400, 3))
    values[::2, 1], values[:, 2] = np.nan, np.nan
    mean, low, high = mean_and_interval(values, np.arange(400))
    assert mean[:2] == pytest.approx(np.nanmean(values[:, :2], 0))
    assert (high - low)[:2] / 2 == pytest.approx(1.96 * 2 / np.sqrt([400, 200]), rel=0.12)
    assert np.isnan(mean[2])


def test_more_crops_of_the_same_sources_do_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=(10, 1))
    kind, unit = units([f"board{number}" for number in range(10) for _ in range(20)])
    assert kind == "sources"
    assert mean_and_interval(values.repeat(20, 0), unit) == pytest.approx(mean_and_interval(values, np.arange(10)))


def test_the_paired_test_is_exact_on_few_pictures_and_keeps_its_level():
    assert paired_p(np.array([[1.0, 0]] * 6), np.arange(6)).tolist() == [2 / 2**6, 1]
    noise = np.random.default_rng(0).normal(size=(30, 200))
    assert 0.01 < (paired_p(noise, np.arange(30)) < 0.05).mean() < 0.1
    assert (paired_p(noise + 1, np.arange(30)) < 0.05).mean() > 0.95


def test_recipes_are_told_apart_only_beyond_the_luck_of_their_seeds():
    """Both recipes are equally good, but each run is better or worse on every picture."""
    rng, unit = np.random.default_rng(0), np.arange(50)

    def p(seeds, lead=0):
        first, second = rng.normal(0, 1, (2, seeds, 1)) + rng.normal(0, 0.5, (2, seeds, 50))
        return welch(first.mean(0) - second.mean(0) + lead, unit, [first.mean(1), second.mean(1)])[2]

    assert np.mean([p(3) < 0.05 for _ in range(200)]) < 0.08
    assert np.mean([p(3, lead=5) < 0.05 for _ in range(50)]) > 0.9
    assert np.isnan(p(1, lead=5))
