"""All interface text can be translated, in the way that the manual describes."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.utils import translation

ROOT = Path(__file__).resolve().parents[2]
SPOKEN_ATTRIBUTES = ["alt", "aria-label", "data-confirm", "data-slow", "placeholder", "title"]
NOT_TEXT = re.compile(
    r"{% blocktranslate.*?{% endblocktranslate %}|{% block (?:width|column) %}\w*"
    r"|{%.*?%}|{{.*?}}|{#.*?#}",
    re.DOTALL,
)
# Names, units, addresses and examples of identifiers.
THE_SAME_IN_ANY_LANGUAGE = re.compile(r"tagsite|teaching-file|\bmm\b|^\?\S+$")
# Words that are quoted inside a tag or a filter, as in `label="Name"` or `|default:"None"`.
QUOTED_TEXT = re.compile(r"""(?:=|default:)["'][A-Z][a-z]+[^"']*["']""")
STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`)"""
MARKED = re.compile(rf"\bn?gettext\(({STRING})(?:, {STRING})?")
# A capital, then another word or an ending; or one word where a page would show it.
SENTENCE = re.compile(
    r"""["`][A-Z][a-z]+(?: [a-z]+|[.…?!])"""
    r"""|(?:textContent|ariaLabel|placeholder|title)(?::| =) ["`][A-Z]"""
    r"""|}, ["`][A-Z][a-z]"""
)


def unmarked_in_template(source):
    page = BeautifulSoup(NOT_TEXT.sub("", source), "html.parser")
    texts = [text for text in page.strings if not text.find_parent(["code", "kbd"])]
    texts += [each[name] for name in SPOKEN_ATTRIBUTES for each in page.select(f"[{name}]")]
    words = [
        text.strip()
        for text in texts
        if re.search(r"[A-Za-z]{2}", THE_SAME_IN_ANY_LANGUAGE.sub("", text))
    ]
    return words + QUOTED_TEXT.findall(" ".join(re.findall(r"{%.*?%}|{{.*?}}", source)))


def unmarked_in_script(source):
    code = re.sub(r"/\*.*?\*/|(?<!:)// [^\n]*", "", source, flags=re.DOTALL)
    return SENTENCE.findall(MARKED.sub("", code))


def test_the_checks_notice_unmarked_text():
    template = """<a title="Open">{% translate "Fine" %} now {{ x|default:"None yet" }}</a>"""
    assert unmarked_in_template(template) == ["now", "Open", 'default:"None yet"']
    assert len(unmarked_in_script('say("It is saved"); say(gettext("So is this"));')) == 1


@pytest.mark.parametrize(
    ("pattern", "unmarked_in"),
    [("templates/**/*.html", unmarked_in_template), ("static/**/*.js", unmarked_in_script)],
)
def test_interface_text_is_marked(pattern, unmarked_in):
    found = {str(file): unmarked_in(file.read_text()) for file in ROOT.glob(pattern)}
    assert found
    assert {file: texts for file, texts in found.items() if texts} == {}


@pytest.mark.own_servers
@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext")
def test_the_manuals_steps_add_a_language(owner, settings, tmp_path, monkeypatch):
    for folder in ("apps", "templates", "static"):
        shutil.copytree(
            ROOT / folder, tmp_path / "clone" / folder, ignore=shutil.ignore_patterns("*.pyc")
        )
    monkeypatch.chdir(tmp_path / "clone")
    settings.LOCALE_PATHS = [tmp_path / "locale"]
    section = (ROOT / "docs/using.md").read_text().partition("## Another language")[2]
    *extracting, compiling = map(shlex.split, re.findall(r"^tagsite (.*)", section, re.MULTILINE))
    for command in extracting:
        call_command(*command)
    for catalogue in tmp_path.glob("locale/de/LC_MESSAGES/*.po"):
        text = re.sub(
            r'msgid "(.+)"\nmsgstr ""', r'msgid "\1"\nmsgstr "«\1»"', catalogue.read_text()
        )
        catalogue.write_text(text)
    call_command(*compiling)

    settings.LANGUAGE_CODE = "de"
    with translation.override("de"):
        page, script = (owner.pages.get(address).text for address in ("/upload/", "/messages.js"))
        refusal = owner.get("search/", q="(dog").json()["detail"]
    assert '<html lang="de">' in page
    assert "«Upload photos»" in page
    assert "«Only me»" in page
    assert refusal.startswith("«")
    assert "\\u00abAdded\\u00bb" in script
    # Some versions of xgettext lose their way at a bare slash in a regular expression.
    extracted = (tmp_path / "locale/de/LC_MESSAGES/djangojs.po").read_text().replace('"\n"', "")
    for file in ROOT.glob("static/**/*.js"):
        for text in MARKED.findall(file.read_text()):
            assert f"msgid {text}" in extracted
