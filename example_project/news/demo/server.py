"""Serves the demo sites on loopback for as long as a crawl runs."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler

from .pages import SITES, build_pages

PAGES = build_pages()


class DemoSites:
    """A downloader middleware. The server acts as a proxy, so URLs stay the same whatever its port."""

    def __init__(self) -> None:
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "DemoSites":
        sites = cls()
        crawler.signals.connect(sites.close, signals.spider_closed)
        return sites

    def process_request(self, request: Request) -> None:
        if urlsplit(request.url).hostname in SITES:
            request.meta["proxy"] = f"http://127.0.0.1:{self.server.server_port}"

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        page = PAGES.get(self.path if urlsplit(self.path).path else self.path + "/")
        if page is None:
            self.send_error(404)
            return
        body = page.encode()
        self.send_response(200)
        kind = "text/xml" if self.path.endswith(".xml") else "text/html"
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Scrapy logs each request already."""
