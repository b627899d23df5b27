"""Self-contained HTML pages."""

import re
from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import regex
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from senseshift.data.corpus.tokenise import UNSPACED
from senseshift.data.types import Usage
from senseshift.report.render.tables import counted, number, p_value, percent, readable, rough_percent

#: An excerpt shows at most so many characters on each side of its target.
_CONTEXT = 110
# Text without spaces, such as Japanese, is cut anywhere.
_PART_OF_A_WORD = re.compile(r"^\S{0,20}\s")
#: Any place but one between two letters of a script that has spaces.
_WORD_EDGE = rf"(?:(?<![^\W{UNSPACED}])|(?![^\W{UNSPACED}]))"


@dataclass(frozen=True)
class Excerpt:
    """A use as a page quotes it: the target word, and the text before and after it."""

    before: str
    target: str
    after: str


def excerpt(usage: Usage) -> Excerpt:
    """Return a use's target with its context. A long context is cut at a space, and an ellipsis marks the cut."""
    before = usage.text[: usage.start]
    after = usage.text[usage.end :]
    if len(before) > _CONTEXT:
        before = "…" + _PART_OF_A_WORD.sub(" ", before[-_CONTEXT:])
    if len(after) > _CONTEXT:
        # Reversed, the end of a text is trimmed as its start is.
        after = _PART_OF_A_WORD.sub(" ", after[:_CONTEXT][::-1])[::-1] + "…"
    return Excerpt(before, usage.text[usage.start : usage.end], after)


def underlined(text: str, words: Collection[str]) -> Markup:
    """Return a text as HTML in which these words are underlined. A part of a longer word is not."""
    if not (words := set(words) - {""}):
        return escape(text)
    choices = "|".join(map(regex.escape, sorted(words, key=len, reverse=True)))
    pieces = regex.split(rf"{_WORD_EDGE}({choices}){_WORD_EDGE}", text)
    # Every second piece is one of the words.
    return Markup().join(Markup("<u>{}</u>").format(piece) if at % 2 else piece for at, piece in enumerate(pieces))


def _embedded(png: Path) -> str:
    return "data:image/png;base64," + b64encode(png.read_bytes()).decode()


@cache
def _templates(package: str) -> Environment:
    """Return the templates of a package, beside those that all pages share."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("senseshift.report")])
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters.update(underlined=underlined, rough_percent=rough_percent)
    templates.filters.update(embedded=_embedded, excerpt=excerpt, readable=readable)
    templates.filters.update(counted=counted, number=number, p_value=p_value, percent=percent)
    return templates


def write_page(package: str, template: str, path: Path, **values: object) -> None:
    """Fill in a template from a package's folder `templates`, and save the page."""
    path.write_text(_templates(package).get_template(template).render(values), encoding="utf-8")
