"""Fits the verifier's model: `python -m benchmarks.fit DATA`."""
