"""quilt: a few large pieces of the picture itself, cut along quiet seams and joined along the grain."""
