from dataclasses import dataclass

from .declare import setting

ROLES = ("subject", "predicate", "object", "other")


@dataclass(frozen=True, kw_only=True)
class RelevanceSettings:
    """Relevance"""

    seed_words: tuple[str, ...] = setting(
        (), "A few words or phrases that mark the topic. Relevance is off without these or a topic file."
    )
    topic: str | None = setting(
        None, "A topic file, from `scrapy-sieve learn` or written by hand. Its seeds join the seed words."
    )
    relevance_threshold: float | None = setting(
        None,
        "The relevance that an article needs to be kept. Lower keeps more. "
        "Unset, the sieve finds the border of the topic and scores it 0.5.",
        minimum=0,
        maximum=1,
    )
    related_words: tuple[str, ...] = setting((), "Words or phrases that count for the topic, beside seeds.")
    unrelated_words: tuple[str, ...] = setting(
        (), "Words or phrases that count against the topic, such as those of a seed's other meaning."
    )
    clause_marks: str = setting(
        "。.!?,;:|", "The marks that end a clause, in either width. A line break always does."
    )
    character_blacklist: str = setting(
        "", "Words with any of these characters count for nothing in relevance. Takes ranges such as `a-z`."
    )
    min_clause_length: int = setting(
        2, "A clause of fewer letters counts for nothing in relevance, but for its seeds.", minimum=0
    )
    relevance_pos: tuple[str, ...] = setting(
        ("n", "v", "a", "b", "i", "j", "l", "s", "eng"),
        "Parts of speech that the related and unrelated tables take, as the first letters of jieba's tags.",
    )
    key_roles: tuple[str, ...] = setting(ROLES[:3], "The syntactic roles that count as key.", choices=ROLES)
    role_weight: float = setting(
        0.3,
        "How far the share of a word's uses in a key role scales its weight: 0 not at all, 1 in full.",
        minimum=0,
        maximum=1,
    )
    cooccurrence_weight: float = setting(
        0.5,
        "Extra count, towards the related table, for a word in a key role in a clause with a seed.",
        minimum=0,
        maximum=10,
    )
    table_size: int = setting(3000, "Most words in the related table, and in the unrelated one.", minimum=10)
