"""The README and the manual against the code. test_settings.py does the same for the settings."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from monitor.cli import app
from tests.test_deploy import parse

ROOT = Path(__file__).parents[1]
FENCED = re.compile(r"^```\w*\n(.*?)^```", re.M | re.S)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
SOURCES = "monitor", "consumers", "storage", "spinmeter", "benchmarks", "tests", "scripts", "deploy", "docs", ".ci"
NOT_SOURCE = {"deploy/settings.env", "spinmeter/VERSION"}

each_page = pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)


def walk(command, name=""):
    """Each command's full name and options. The program's own are under ""."""
    spellings = (spelling for one in command.params for spelling in (*one.opts, *getattr(one, "secondary_opts", ())))
    yield name, set(filter(OPTION.match, spellings))
    for child in list(getattr(command, "commands", ())):
        yield from walk(command.resolve_command(command.context_class(command), [child])[1], f"{name} {child}".strip())


@pytest.fixture(scope="module")
def commands():
    return dict(walk(get_command(app)))


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def code(page):
    """The lines of its blocks, and its spans in backticks."""
    lines = "".join(FENCED.findall(page.read_text("utf-8"))).replace("\\\n", " ").splitlines()
    lines += re.findall(r"^    (.*)", prose(page), re.M) + re.findall(r"`([^`]+)`", prose(page))
    return [" ".join(line.split()) for line in lines]


def sections(page):
    """By the anchors that GitHub gives them."""
    parts = (part.partition("\n") for part in re.split(r"^#+ ", prose(page), flags=re.M)[1:])
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"): text for heading, _, text in parts}


def test_the_reference_gives_every_command_with_exactly_its_options(commands):
    reference = sections(ROOT / "docs" / "commands.md")
    filters = " ".join(re.findall(r"^\| (`--.*?) \|", reference["filters"], re.M))
    given = {"": set(OPTION.findall(reference["commands"].partition("\n|")[0])) - {"--help", "--format"}}
    for name, options in re.findall(
        r"^\| `([a-z]+(?: [a-z]+(?=[ `]))?).*? \| (.*?)\|(?= )", reference["commands"], re.M
    ):
        given[name] = set(OPTION.findall(options.replace("(#filters)", filters)))
        given.setdefault(name.split()[0], set())
    assert given == commands


@each_page
def test_every_command_line_parses(page, commands):
    program = get_command(app)
    for text in code(page):
        for line in re.findall(r"(?:^(?:\$ )?(?:[A-Z_]+=\S+ )*|&& |\| |bin/)spinmeter ([^#<>|&]+)", text):
            _, arguments, _ = program.make_parser(program.context_class(program)).parse_args(shlex.split(line))
            if arguments and line.strip() not in commands:  # a name alone is only a mention
                parse(arguments)


@each_page
def test_every_option_that_is_named_exists(page, commands):
    benchmarks = {name: options_of(name) for name in re.findall(r"-m (benchmarks\.\w+)", " ".join(code(page)))}
    known = commands | {f"python -m {name}": options for name, options in benchmarks.items()}
    known[""] = {"--help"}.union(*known.values())
    for text in code(page):
        owners = [name for name in known if text.startswith(f"{name} ")]
        if owners or OPTION.match(text):
            assert set(OPTION.findall(text)) <= known[max(owners, key=len, default="")], text


def options_of(benchmark):
    path = ROOT / benchmark.replace(".", "/")
    source = "".join(
        file.read_text("utf-8") for file in (path.with_suffix(".py"), path / "__main__.py") if file.exists()
    )
    assert source, f"there is no {benchmark}"
    return set(OPTION.findall(source))


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]+`", "", prose(page))):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in sections(target), f"{path}#{anchor}"


@each_page
def test_every_source_path_exists(page):
    for word in set(re.findall(r"[\w./-]+", " ".join(code(page)))) - NOT_SOURCE:
        if "/" in word and word.partition("/")[0] in SOURCES:
            assert (ROOT / word).exists(), word
        elif word.endswith(".py"):
            assert any(any((ROOT / folder).rglob(word)) for folder in SOURCES), word
