"""Find, save, load and publish checkpoints."""
