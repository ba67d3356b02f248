from .markup import View

__all__ = ["View"]
