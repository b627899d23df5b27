"""Self-contained HTML pages."""

import re
from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from senseshift.data.types import Usage
from senseshift.report.render.tables import counted, number, p_value, percent, readable, rough_percent

#: An excerpt shows at most so many characters on each side of its target.
_CONTEXT = 110
# Text without spaces, such as Japanese, is cut anywhere.
_PART_OF_A_WORD = re.compile(r"\S{0,20}(?=\s)")


@dataclass(frozen=True)
class Excerpt:
    """A use as a page quotes it: the target word, and the text before and after it."""

    before: str
    target: str
    after: str


def excerpt(usage: Usage) -> Excerpt:
    """Return a use's target with its context. A long context is cut at a space, and an ellipsis marks the cut."""
    start, end = _quoted_range(usage)
    before = "…" * (start > 0) + usage.text[start : usage.start]
    after = usage.text[usage.end : end] + "…" * (end < len(usage.text))
    return Excerpt(before, usage.text[usage.start : usage.end], after)


def quoted(usage: Usage, underlined: Collection[tuple[int, int]] = ()) -> Markup:
    """Return a use's excerpt as HTML, with its target marked and these spans of its text underlined."""
    start, end = _quoted_range(usage)
    tags = {span: "u" for span in underlined if start <= span[0] and span[1] <= end}
    tags[usage.start, usage.end] = "mark"
    pieces = ["…" * (start > 0)]
    for (left, right), tag in sorted(tags.items()):
        pieces += [usage.text[start:left], Markup("<{0}>{1}</{0}>").format(tag, usage.text[left:right])]
        start = right
    return Markup().join([*pieces, usage.text[start:end], "…" * (end < len(usage.text))])


def _quoted_range(usage: Usage) -> tuple[int, int]:
    """Return where in a use's text its excerpt starts and ends."""
    start = max(usage.start - _CONTEXT, 0)
    end = min(usage.end + _CONTEXT, len(usage.text))
    if start > 0 and (part := _PART_OF_A_WORD.match(usage.text[start : usage.start])):
        start += part.end()
    # Reversed, the end of a text is trimmed as its start is.
    if end < len(usage.text) and (part := _PART_OF_A_WORD.match(usage.text[usage.end : end][::-1])):
        end -= part.end()
    return start, end


def _embedded(png: Path) -> str:
    return "data:image/png;base64," + b64encode(png.read_bytes()).decode()


@cache
def _templates(package: str) -> Environment:
    """Return the templates of a package, beside those that all pages share."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("senseshift.report")])
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters.update(quoted=quoted, rough_percent=rough_percent)
    templates.filters.update(embedded=_embedded, excerpt=excerpt, readable=readable)
    templates.filters.update(counted=counted, number=number, p_value=p_value, percent=percent)
    return templates


def write_page(package: str, template: str, path: Path, **values: object) -> None:
    """Fill in a template from a package's folder `templates`, and save the page."""
    path.write_text(_templates(package).get_template(template).render(values), encoding="utf-8")
