"""What a run's page concludes, for places that show no page."""

import re
from pathlib import Path

from markupsafe import Markup

_PARAGRAPH = re.compile(r'<p class="[^"]*\b(?:lead|caution|verdict)\b[^"]*">(.*?)</p>', re.DOTALL)
_MOST = 6


def verdict_of(page: Path) -> list[str]:
    """Its first paragraphs of the classes `lead`, `caution` and `verdict`, as plain text."""
    # These hold one word's evidence or errors.
    shown = re.sub(r"<(details|section)\b.*?</\1>", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return [Markup(paragraph).striptags() for paragraph in _PARAGRAPH.findall(shown)[:_MOST]]
