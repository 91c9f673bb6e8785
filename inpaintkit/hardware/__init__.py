"""Where to compute: the device, and the processes that share the work."""
