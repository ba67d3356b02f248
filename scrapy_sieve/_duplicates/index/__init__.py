"""The index: fingerprints, their keys, and the two stages that nominate earlier articles."""

VERSION = 1
"""Raise it when the same words get other keys or prints, and stores will rebuild their index.

A test of known outputs tells when.
"""
