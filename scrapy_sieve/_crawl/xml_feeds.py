"""Keeps XML feeds well-formed. Scrapy writes each key as an element's name, and any character as it is."""

import re
from collections.abc import Mapping
from typing import Any

from scrapy.exporters import XmlItemExporter

# Only the letters that every edition of XML 1.0 allows in a name. Python's parser follows an early one.
_NOT_IN_NAME = re.compile(r"^[0-9.-]|[^0-9A-Za-z_.\-À-ÖØ-öø-ÿ一-龥]|_(?=x[0-9A-F]{4})")
_NOT_IN_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


def well_formed(exporter: type[Any], verdict_field: str) -> type[Any]:
    """Return a subclass of an XML exporter that escapes the verdict's keys, or another exporter as it is."""
    if not (isinstance(exporter, type) and issubclass(exporter, XmlItemExporter)):
        return exporter

    def serialize_field(self: XmlItemExporter, field: Any, name: str, value: Any) -> Any:
        value = _without_controls(exporter.serialize_field(self, field, name, value))
        # `fields` in a feed's options may rename the verdict's field.
        renamed = self.fields_to_export if isinstance(self.fields_to_export, Mapping) else {}
        is_verdict = name == renamed.get(verdict_field, verdict_field)
        return _with_xml_names(value, self.encoding or "utf-8") if is_verdict else value

    return type(exporter.__name__, (exporter,), {"serialize_field": serialize_field})


def _without_controls(value: Any) -> Any:
    """Replace the characters that XML cannot hold, even escaped, with U+FFFD."""
    if isinstance(value, dict):
        return {key: _without_controls(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_controls, value))
    return _NOT_IN_TEXT.sub("\ufffd", value) if isinstance(value, str) else value


def _with_xml_names(value: Any, encoding: str) -> Any:
    if not isinstance(value, dict):
        return value
    return {_xml_name(str(key), encoding): _with_xml_names(part, encoding) for key, part in value.items()}


def _xml_name(key: str, encoding: str) -> str:
    """Escape a key as SQL/XML does, so that `relevance:chips` becomes `relevance_x003A_chips`."""
    name = _NOT_IN_NAME.sub(_escaped, key) or "_"
    try:
        name.encode(encoding)
    except UnicodeEncodeError:  # the exporter would write a character reference, which no name may hold
        return _NOT_ASCII.sub(_escaped, name)
    return name


def _escaped(character: re.Match[str]) -> str:
    return f"_x{ord(character[0]):04X}_"
