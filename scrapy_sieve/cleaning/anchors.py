from .furniture import is_brief

__all__ = ["is_brief"]
