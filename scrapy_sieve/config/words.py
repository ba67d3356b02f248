from dataclasses import dataclass

from .declare import setting

TAGS = tuple(
    "x eng m n nr nrt nrfg ns nt nz ng v vn vd vg vi vq a ad an ag b c d df dg e f g h i j k l mg mq o p q "  # noqa: SIM905
    "r rg rr rz s t tg u ud ug uj ul uv uz y z zg".split()
)
"""jieba's parts of speech. An analysis stores each as its position here."""


@dataclass(frozen=True, kw_only=True)
class WordSettings:
    """Words and dictionaries"""

    segmenter: str = setting("rjieba", "What cuts Chinese into words.", choices=("rjieba", "jieba"))
    user_dicts: tuple[str, ...] = setting((), "jieba user dictionaries: lines of `word [frequency] [tag]`.")
    stop_words: tuple[str, ...] = setting((), "Files of words, one a line, that carry no weight.")
    idf_files: tuple[str, ...] = setting((), "Files of `word idf` lines that replace the built-in weights.")
    must_keep_words: tuple[str, ...] = setting(
        (), "Words that override a relevance or length drop. A copy that adds one is news."
    )
