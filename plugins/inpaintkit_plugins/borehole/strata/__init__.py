"""Fill the gaps between pads along the planes on which their two sides agree. README.md describes the method."""
