"""Safe handling of strings that come from crawled pages."""


def inert(text: str | None, longest: int = 200) -> str:
    """One short line, with nothing that a terminal or a log reader would act on."""
    line = " ".join((text or "").split())
    if len(line) > longest:
        line = line[:longest] + "..."
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
