"""Finds copies: fingerprints nominate, two simhash stages gate, and the texts decide."""
