"""The manual's commands and snippets run, in a copy of the example project."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs import write_settings
from tests.articles import FERRY_EN, FIRE_EN, PLANT_ZH, unrelated

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "README.zh.md", *sorted(ROOT.glob("docs/*.md"))]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    """`.ci/run` itself installs and tests, and benchmarks need their data."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    lines += [
        line[2:] for block in blocks(page, "console") for line in block.splitlines() if line[:2] == "$ "
    ]
    steps = (step.replace(".venv/bin/", "") for line in lines for step in line.split(" && "))
    return [
        step for step in steps if step.startswith(("scrapy-sieve ", "scrapy ", "python example_project/"))
    ]


def shell(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """The example after a run, with the files that the pages name."""
    project = tmp_path_factory.mktemp("manual") / "example_project"
    shutil.copytree(ROOT / "example_project", project, ignore=shutil.ignore_patterns(".scrapy", "output"))
    assert "DROPPED summary" in shell("python example_project/run.py", project.parent)
    market = "股票上涨，基金买入上市公司股份，证券市场成交放大，投资者看好银行板块。"
    texts = [text + market * (n % 8 == 1) for n, text in enumerate(unrelated(400))]
    texts += [FIRE_EN, FIRE_EN + " More soon.", FERRY_EN, FERRY_EN[:300], PLANT_ZH, "转载：" + PLANT_ZH]
    rows = (json.dumps({"url": f"https://news.example/{n}", "text": text}) for n, text in enumerate(texts))
    (project / "articles.jsonl").write_text("\n".join(rows))
    return project


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_run(page, crawled, tmp_path):
    project = shutil.copytree(crawled, tmp_path / "example_project")
    for command in commands(page):
        shell(command, tmp_path if "example_project/" in command else project)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_snippets_run_and_their_settings_are_valid(page, tmp_path, monkeypatch):
    from scrapy_sieve import Config

    monkeypatch.chdir(tmp_path)
    for snippet in blocks(page, "python"):
        names = {}
        exec(snippet, names)
        for holder in (names, *(vars(value) for value in names.values() if isinstance(value, type))):
            Config.from_settings({**holder, **(holder.get("custom_settings") or {})})


def test_the_settings_page_has_every_setting_as_declared():
    assert write_settings.PAGE.read_text("utf-8") == write_settings.page(), (
        "run python docs/write_settings.py"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_setting_names_lead_somewhere(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
    named = set(re.findall(r"SIEVE_[A-Z0-9_]+", text)) - {"SIEVE_NAME"}
    assert named <= set(re.findall(r"SIEVE_[A-Z0-9_]+", write_settings.page()))


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = [
        line for block in blocks(ROOT / "README.md", "sh") for line in block.splitlines() if "pytest" in line
    ]
    assert command in (ROOT / ".ci" / "run").read_text()
