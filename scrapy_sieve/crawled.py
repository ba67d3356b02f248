"""Safe handling of strings that come from crawled pages."""

from urllib.parse import urlsplit


def inert(text: str | None, longest: int = 200) -> str:
    """One short line, with nothing that a terminal or a log reader would act on."""
    line = " ".join((text or "").split())
    if len(line) > longest:
        line = line[:longest] + "..."
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def host_of(url: str | None) -> str:
    """In lower case; empty if there is none."""
    try:
        return (urlsplit(url or "").hostname or "").rstrip(".")
    except ValueError:
        return ""
