"""A web server on loopback, and crawls of it in processes of their own."""

import json
import socketserver
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path
from threading import Thread
from typing import Any

SPIDER = Path(__file__).with_name("spider.py")
QUIET = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
NO_ADDON = {"ADDONS": "{}"}


class Redirect(str):
    """In place of a page: the path that it leads to."""


def page(text: str = "", links: Iterable[tuple[str, str]] = ()) -> str:
    """A page with an article, if there is a text, and links given as (URL, anchor text)."""
    article = "".join(f"<p>{escape(line)}</p>" for line in text.split("\n") if line)
    listed = "".join(f'<li><a href="{url}">{escape(label)}</a></li>' for url, label in links)
    return f"<html><body><article>{article}</article><ul>{listed}</ul></body></html>"


def news_page(row: Mapping[str, Any]) -> str:
    """A page for a row of a stream, with its real URL, headline and date."""
    url, title, date = (escape(row.get(name) or "") for name in ("url", "title", "date"))
    head = f'<meta property="og:url" content="{url}"><h1>{title}</h1><time>{date}</time>'
    return page(row["text"]).replace("<body>", f"<body>{head}")


def numbered(pages: Iterable[str]) -> dict[str, str]:
    return {f"/{number}": body for number, body in enumerate(pages)}


@contextmanager
def serve(pages: Mapping[str, str | bytes]) -> Iterator[str]:
    """Serve strings as HTML and bytes as PDF, by path. It takes far less CPU than http.server."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            with suppress(ConnectionError):
                while request := self.rfile.readline():
                    while self.rfile.readline().strip():
                        pass
                    self.wfile.write(_response(pages.get(request.split()[1].decode())))

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def _response(content: str | bytes | None) -> bytes:
    if isinstance(content, Redirect):
        return f"HTTP/1.1 302 Found\r\nLocation: {content}\r\nContent-Length: 0\r\n\r\n".encode()
    status = "404 Not Found" if content is None else "200 OK"
    kind = "application/pdf" if isinstance(content, bytes) else "text/html; charset=utf-8"
    body = content if isinstance(content, bytes) else (content or "").encode(errors="replace")
    return f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def start_crawl(
    folder: Path, feed: str, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> "subprocess.Popen[bytes]":
    """Run the spider of spider.py with the add-on, in `folder`, where the store and `<feed>.log` go."""
    addon = {"ADDONS": '{"scrapy_sieve.Addon": 100}', "LOG_LEVEL": "INFO", "LOG_FILE": f"{feed}.log"}
    command = [sys.executable, "-m", "scrapy", "runspider", str(SPIDER), "-O", feed]
    command += [f"--set={name}={value}" for name, value in {**QUIET, **addon, **(settings or {})}.items()]
    command += [f"-a{name}={value}" for name, value in arguments.items()]
    folder.mkdir(parents=True, exist_ok=True)
    return subprocess.Popen(command, cwd=folder, start_new_session=True)


def crawl(
    folder: Path, feed: str, settings: Mapping[str, Any] | None = None, **arguments: Any
) -> list[dict[str, Any]]:
    if start_crawl(folder, feed, settings, **arguments).wait():
        raise RuntimeError((folder / f"{feed}.log").read_text(encoding="utf-8")[-2000:])
    return delivered(folder / feed)


def delivered(feed: Path) -> list[dict[str, Any]]:
    """The whole lines of a feed, whose writer may have been killed or may never have begun."""
    lines = feed.read_bytes().split(b"\n")[:-1] if feed.exists() else []
    return [json.loads(line) for line in lines]
