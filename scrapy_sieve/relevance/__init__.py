"""Scores how far an article is on a topic that is learnt from a few seed words."""

from .judge import Judge, Relevance
from .profiles import Profile, Profiler
from .state import state_key

__all__ = ["Judge", "Profile", "Profiler", "Relevance", "state_key"]
