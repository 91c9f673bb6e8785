"""Teach the finder your own boards: `inpaintkit train-finder`."""
