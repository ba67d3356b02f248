"""Turns the text files in `articles/` into pages. A file's first line is its title."""

from html import escape
from pathlib import Path

SITES = {"wire.example": "Demo Wire 示例通讯社", "herald.example": "Demo Herald 示例先驱报"}
ARTICLES = Path(__file__).with_name("articles")
PUBLISHED = {
    "wire.example": "2024-05-14T09:30:00+08:00",
    "herald.example": "2024-05-14T11:05:00+08:00",
    "ferry-islanders": "2024-05-14T21:40:00+08:00",
    "ferry-delayed": "2024-05-16T15:20:00+08:00",
    "ferry-lawsuit": "2024-05-17T10:00:00+08:00",
}
"""By file, or else by site."""

PAGE = """<!doctype html>
<html><head><meta charset="utf-8"><title>{title}</title>
<meta property="article:published_time" content="{time}"></head>
<body><header><nav><a href="/">{site}</a></nav></header>
{body}
<footer>Every place, company and event on this site is made up.</footer></body></html>
"""


def build_pages() -> dict[str, str]:
    """Each site's articles, front page, sitemap and feed, by URL."""
    pages = {}
    for host, site in SITES.items():
        titles = {}
        for file in sorted((ARTICLES / host).glob("*.txt")):
            title, *paragraphs = map(escape, file.read_text(encoding="utf-8").splitlines())
            body = "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
            url = f"http://{host}/{file.stem}"
            article = f"<article><h1>{title}</h1>\n{body}</article>"
            time = PUBLISHED.get(file.stem, PUBLISHED[host])
            pages[url] = PAGE.format(title=title, time=time, site=site, body=article)
            titles[url] = title
        links = _listed('<li><a href="{url}">{title}</a></li>', titles)
        entries = _listed("<url><loc>{url}</loc></url>", titles)
        items = _listed("<item><title>{title}</title><link>{url}</link></item>", titles)
        latest = f'<ul class="latest">{links}</ul>'
        pages[f"http://{host}/"] = PAGE.format(title=site, time="", site=site, body=latest)
        pages[f"http://{host}/sitemap.xml"] = f"<urlset>{entries}</urlset>"
        pages[f"http://{host}/feed.xml"] = f'<rss version="2.0"><channel>{items}</channel></rss>'
    return pages


def _listed(entry: str, titles: dict[str, str]) -> str:
    return "\n".join(entry.format(url=url, title=title) for url, title in titles.items())
