from dataclasses import dataclass

from .declare import setting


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
