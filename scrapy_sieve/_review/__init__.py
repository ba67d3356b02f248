"""Showing users why articles were dropped, and which thresholds would suit them better."""
