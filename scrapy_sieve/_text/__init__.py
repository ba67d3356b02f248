"""One analysis an article: folding, words, weights and parts of speech, over batches."""

VERSION = 2
"""Raise it when a text folds or is cut, hashed, weighed or tagged differently, or a cached table changes.

Stores then rebuild their index, and topics are learnt again. A test of known outputs tells when.
"""
