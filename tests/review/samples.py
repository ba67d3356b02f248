"""Small files of articles, made from the invented ones."""

import json
from pathlib import Path

from tests.articles import FERRY_EN, FIRE_EN, MUSEUM_ZH, PLANT_ZH

FERRY_FOOTER = "Subscribers can browse our archive of coastal photographs"
FERRY_REPOST = f"{FERRY_EN}\n{FERRY_FOOTER}"
FIRE_SUMMARY = (
    "Daniel Okafor's furniture warehouse in Eastbrook was destroyed by fire on Sunday. Nobody was hurt, "
    "and investigators are examining a forklift charger."
)
NEWS = [
    ("https://wire.example/ferry", FERRY_EN),
    ("https://wire.example/fire", FIRE_EN),
    ("https://wire.example/plant", PLANT_ZH),
    ("https://wire.example/museum", MUSEUM_ZH),
    ("https://www.herald.example/ferry", FERRY_REPOST),
    ("https://herald.example/fire", FIRE_SUMMARY),
    ("https://herald.example/plant", PLANT_ZH.replace("储能电站", "儲能電站") + "（责任编辑：王五）"),
    ("https://portal.example/plant", PLANT_ZH.split("\n")[0]),
    ("https://portal.example/photo", "图片新闻"),
]
FERRY_NEWS = "The transport minister, Helen Brandt, suspended the grant on Thursday and ordered an audit."
FERRY_STORY = [
    {
        "url": "https://wire.example/ferry",
        "title": "Ferry plan approved",
        "date": "2024-05-14T09:30:00+08:00",
        "text": FERRY_EN,
    },
    {
        "url": "https://late.example/audit",
        "title": "Minister suspends ferry grant",
        "date": "2024-05-16",
        "text": f"{FERRY_NEWS}\n{FERRY_EN}",
    },
    {
        "url": "https://herald.example/ferry",
        "title": "Ferry plan approved",
        "date": "2024-05-14T00:15:00Z",
        "text": f"LONDON (Reuters) - {FERRY_EN}",
    },
]
"""In crawl order: an article, its follow-up, and a copy that was published before either."""


def write_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return name


def write_articles(pairs, name="in.jsonl"):
    return write_lines(name, ({"url": url, "text": text} for url, text in pairs))


def read_lines(name):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def write_project(spider_settings):
    Path("scrapy.cfg").write_text("[settings]\ndefault = settings\n")
    Path("settings.py").write_text('SPIDER_MODULES = ["spiders"]\nADDONS = {"scrapy_sieve.Addon": 100}\n')
    Path("spiders.py").write_text(
        f"import scrapy\nclass News(scrapy.Spider):\n    name = 'news'\n    custom_settings = {spider_settings}\n"
    )
