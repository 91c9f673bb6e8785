"""The layout search: what belongs where in a hole, at a fraction of the picture's size."""
