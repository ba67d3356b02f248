"""Every setting, declared once. `SIEVE_MIN_LENGTH` in Scrapy is `Config(min_length=...)` in Python."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

from .._dates import zone_named
from ..errors import SettingError
from ._declare import PREFIX, checked, scrapy_name
from ._relevance import RelevanceSettings
from ._settings import CleaningSettings, CrawlSettings, DuplicateSettings, GeneralSettings, WordSettings


@dataclass(frozen=True, kw_only=True)
class Config(
    GeneralSettings, DuplicateSettings, RelevanceSettings, CleaningSettings, WordSettings, CrawlSettings
):
    """All settings of one sieve, checked when it is made."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            object.__setattr__(self, declared.name, checked(declared, getattr(self, declared.name)))
        object.__setattr__(self, "topics", self.checked_topics())
        try:
            zone_named(self.timezone or "UTC")
        except ValueError:
            raise SettingError(
                f"SIEVE_TIMEZONE must be a zone such as 'Asia/Shanghai' or '+08:00', got {self.timezone!r}"
            ) from None

    @classmethod
    def from_settings(cls, settings: Mapping[Any, Any]) -> "Config":
        """Read the `SIEVE_` names of a mapping, such as Scrapy's settings, and ignore the others."""
        known = {scrapy_name(declared): declared.name for declared in fields(cls)}
        ours = [name for name in settings if isinstance(name, str) and name.upper().startswith(PREFIX)]
        for name in ours:
            if name not in known:
                closest = get_close_matches(name.upper(), known, n=1, cutoff=0)[0]
                raise SettingError(f"{name} is not a setting. Did you mean {closest}?")
        return cls(**{known[name]: settings[name] for name in ours})
