from dataclasses import dataclass

from .declare import setting


@dataclass(frozen=True, kw_only=True)
class RelevanceSettings:
    """Relevance"""

    seed_words: tuple[str, ...] = setting(
        (), "A few words or phrases that mark the topic. Relevance is off without these or a topic file."
    )
    topic: str | None = setting(None, "A topic file, as `scrapy-sieve learn` writes it.")
    relevance_threshold: float | None = setting(
        None,
        "The relevance that an article needs to be kept. Unset, the sieve sets its own.",
        minimum=0,
        maximum=1,
    )
