"""The built-in plugins. They register and work through the public API alone, as a third party's would."""
