"""Fits the verifier's model: `python -m training DATA`."""
