"""Self-contained HTML pages."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from senseshift.report.excerpts import excerpt
from senseshift.report.tables import number, p_value, percent, readable


def _embedded(png: Path) -> str:
    return "data:image/png;base64," + b64encode(png.read_bytes()).decode()


_TEMPLATES = Environment(
    loader=PackageLoader("senseshift.report"),
    autoescape=True,
    undefined=StrictUndefined,
)
_TEMPLATES.filters.update(
    embedded=_embedded, excerpt=excerpt, number=number, p_value=p_value, percent=percent, readable=readable
)


def write_page(template: str, path: Path, **values: object) -> None:
    path.write_text(_TEMPLATES.get_template(template).render(values), encoding="utf-8")
