"""Scores how far an article is on each topic: by its names, or by what is learnt from a few seed words."""

from .judge import Judge, Relevance
from .profiles import Profile, Profiler

__all__ = ["Judge", "Profile", "Profiler", "Relevance"]
