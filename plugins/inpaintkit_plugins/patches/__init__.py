"""Fills that copy the picture's own texture. One search lays a hole out; quilt and weave render that in two ways."""
