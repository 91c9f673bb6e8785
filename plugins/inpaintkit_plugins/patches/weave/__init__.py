"""weave: small patches of the picture itself, blended by a learned finish."""
