"""Matching requirements: which are known, which contradict, and which are new."""
