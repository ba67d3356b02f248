"""Reading and writing the fields of any item type."""

import copy
import dataclasses
from collections.abc import Mapping
from functools import cache
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Field, Item


def plain(value: object) -> object:
    """The text as built-in types, which can be sent to a worker whatever the spider put in the field."""
    if isinstance(value, list | tuple):
        return [_plain_part(part) for part in value]
    return _plain_part(value)


def _plain_part(value: object) -> object:
    if isinstance(value, str):
        return value if type(value) is str else "".join(value)
    return None if value is None else NotImplemented


def text_of(value: object) -> str:
    """The text in a field, be it a string or paragraphs; empty for anything else."""
    parts = value if isinstance(value, list | tuple) else [value]
    return "\n".join(part for part in parts if isinstance(part, str))


def takes(item: Any, name: str) -> bool:
    """Whether the item's class allows this field."""
    declared = ItemAdapter.get_field_names_from_class(type(item))
    return declared is None or name in declared


def with_fields(item: Any, values: Mapping[str, object]) -> Any:
    """The item with these values. A frozen item, or one whose class lacks a field, is copied."""
    missing = tuple(name for name in values if not takes(item, name))
    if missing:
        item = _recast(item, _widened(type(item), missing))
    adapter = ItemAdapter(item)
    for name, value in values.items():
        try:
            adapter[name] = value
        except (AttributeError, TypeError, ValueError):  # each library has its own error for "frozen"
            item = copy.copy(item)
            object.__setattr__(item, name, value)
            adapter = ItemAdapter(item)
    return item


@cache
def _widened(base: type, names: tuple[str, ...]) -> type:
    """A subclass that declares the fields too, so that feeds export them and isinstance still holds."""
    name = base.__name__
    if issubclass(base, Item):
        return type(name, (base,), {field: Field() for field in names})
    if dataclasses.is_dataclass(base):
        added = [(field, Any, dataclasses.field(default=None, kw_only=True)) for field in names]
        frozen = base.__dataclass_params__.frozen  # type: ignore[attr-defined]
        return dataclasses.make_dataclass(name, added, bases=(base,), frozen=frozen)
    if hasattr(base, "__attrs_attrs__"):
        import attr

        attributes = {field: attr.ib(default=None, kw_only=True) for field in names}
        return attr.make_class(name, attributes, bases=(base,))
    # A pydantic model declares a field by annotating it.
    return type(name, (base,), {"__annotations__": dict.fromkeys(names, Any), **dict.fromkeys(names)})


def _recast(item: Any, wider: Any) -> Any:
    """The item as an instance of the wider class, without running its validation again."""
    values = dict(ItemAdapter(item))
    if isinstance(item, Item):
        return wider(values)
    if hasattr(wider, "model_construct"):
        return wider.model_construct(**dict(item))
    recast = object.__new__(wider)
    for name, value in {**getattr(item, "__dict__", {}), **values}.items():
        object.__setattr__(recast, name, value)
    return recast
