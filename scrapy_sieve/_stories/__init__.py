"""Lists what a store holds as stories. It runs when someone asks, so no crawl waits for it."""

from .listing import Story, list_stories
from .pages import Page
from .reading import Since, StoryReader

__all__ = ["Page", "Since", "Story", "StoryReader", "list_stories"]
