"""The index: fingerprints, their keys, and the two stages that nominate earlier articles."""
