"""Reading and writing the fields of any item type."""

import dataclasses
from collections.abc import Mapping
from functools import cache
from time import struct_time
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Field, Item

from ..article import Article
from ..config import Config


def fields_of(item: Any) -> Mapping[str, Any]:
    """Return an item's fields, or nothing if it is not an item."""
    if type(item) is dict:
        return item
    return ItemAdapter(item) if ItemAdapter.is_item(item) else {}


def article_of(item: Any, config: Config) -> Article | None:
    """Return the item's article in built-in types, which can always be pickled. None without a text field."""
    if config.text_field not in (fields := fields_of(item)):
        return None
    article = Article.from_fields(fields, config)
    text = article.text
    text = [_plain_text(part) for part in text] if isinstance(text, list | tuple) else _plain_text(text)
    return article._replace(text=text, date=_plain_date(article.date))


def _plain_date(value: object) -> object:
    if value is None or type(value) in (int, float, struct_time):
        return value
    if isinstance(value, list | tuple):
        if value and all(type(part) is int for part in value):  # such as a struct_time after JSON
            return list(value)
        return _plain_date(value[0]) if value else None
    return str(value) or None


def _plain_text(value: object) -> object:
    if isinstance(value, str):
        return value if type(value) is str else "".join(value)
    return None if value is None else NotImplemented  # which is `not_text` too, and can be pickled


def text_of(value: object) -> str:
    """Return a string or a list of paragraphs as one string, and anything else as an empty one."""
    parts = value if isinstance(value, list | tuple) else [value]
    return "\n".join(part for part in parts if isinstance(part, str))


def allows_field(item: Any, name: str) -> bool:
    """Tell whether the item's class allows this field."""
    declared = ItemAdapter.get_field_names_from_class(type(item))
    return declared is None or name in declared


def with_fields(item: Any, values: Mapping[str, object]) -> Any:
    """Set these values and return the item. A frozen item, or one whose class lacks a field, is copied."""
    if missing := tuple(name for name in values if not allows_field(item, name)):
        return _copy(item, _subclass_with(item.__class__, missing), values)
    try:
        ItemAdapter(item).update(values)
    except (AttributeError, TypeError, ValueError):  # each library has its own error for "frozen"
        return _copy(item, type(item), values)
    return item


@cache
def _subclass_with(base: type, names: tuple[str, ...]) -> type:
    """Make a subclass that also declares these fields, so that feeds export them and isinstance holds."""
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


def _copy(item: Any, kind: Any, changes: Mapping[str, object]) -> Any:
    """Copy the item, with changes, into an instance of `kind`, without running its validation again."""
    values = {**ItemAdapter(item), **changes}
    if isinstance(item, Mapping):
        return kind(values)
    if hasattr(kind, "model_construct"):
        return kind.model_construct(**{**dict(item), **changes})
    copy = object.__new__(kind)
    for name, value in {**getattr(item, "__dict__", {}), **values}.items():
        object.__setattr__(copy, name, value)
    return copy
