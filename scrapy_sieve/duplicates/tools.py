"""What the duplicate check makes once from a configuration."""

from dataclasses import fields

from ..config import Config
from ..config.duplicates import DuplicateSettings
from ..text.analysis import Analyser
from ..text.cache import digest
from ..text.must_keep import MustKeepWords
from .index.fingerprints import Fingerprinter
from .verify.passage import Passage


class Tools:
    def __init__(self, config: Config, analyser: Analyser) -> None:
        self.config, self.analyser = config, analyser
        self.fingerprinter = Fingerprinter(config, analyser)
        self.index = self.fingerprinter.signature
        self.must_keep = MustKeepWords(config.must_keep_words) if config.must_keep_words else None
        own_settings = [getattr(config, declared.name) for declared in fields(DuplicateSettings)]
        self.settings = digest(own_settings, config.must_keep_words, self.index)
        """A drop stands in later runs for as long as this is the same."""

    def adds_must_keep_word(self, new: Passage, old: Passage) -> bool:
        return bool(
            self.must_keep and self.must_keep.first_adds_any(self.analyser.units([new.source, old.source]))
        )
