"""functools.cached_property, without the lock that makes it slow before Python 3.12."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class lazy(Generic[_Value]):
    def __init__(self, measure: Callable[[Any], _Value]) -> None:
        self._measure, self._name, self.__doc__ = measure, measure.__name__, measure.__doc__

    def __get__(self, instance: Any, owner: object = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._measure(instance)
        return value
