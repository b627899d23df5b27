"""Self-contained HTML pages."""

import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from senseshift.data.types import Usage
from senseshift.report.render.tables import counted, number, p_value, percent, readable

#: An excerpt shows at most so many characters on each side of its target.
_CONTEXT = 110
# Text without spaces, such as Japanese, is cut anywhere.
_PART_OF_A_WORD = re.compile(r"^\S{0,20}\s")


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


def _embedded(png: Path) -> str:
    return "data:image/png;base64," + b64encode(png.read_bytes()).decode()


@cache
def _templates(package: str) -> Environment:
    """Return the templates of a package, beside those that all pages share."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("senseshift.report")])
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters.update(embedded=_embedded, excerpt=excerpt, readable=readable)
    templates.filters.update(counted=counted, number=number, p_value=p_value, percent=percent)
    return templates


def write_page(package: str, template: str, path: Path, **values: object) -> None:
    """Fill in a template from a package's folder `templates`, and save the page."""
    path.write_text(_templates(package).get_template(template).render(values), encoding="utf-8")
