"""Borehole image logs in their own formats. A filled log is a copy of its input with only the gaps rewritten."""
