"""Keep the password of a tracking URI out of everything that is printed or stored."""

import os
import re
from urllib.parse import unquote

VARIABLE = "SENSESHIFT_TRACKING_PASSWORD"

# Up to the last "@", since people forget to escape one in a password.
_IN_URI = re.compile(r"^\w[\w+.-]*://[^:/@]*:(.+)@|[?&](?:password|pwd)=([^&]+)", re.IGNORECASE | re.DOTALL)
_IN_TEXT = re.compile(r"(://[^:/@\s]*:)[^\s$]\S*@")
_IN_QUERY = re.compile(r"([?&](?:password|pwd)=)[^&\s$][^&\s]*", re.IGNORECASE)
_known: set[str] = set()


def hide_password(uri: str) -> str:
    """Move the password to the environment, and leave a reference to it. Hydra saves references unresolved."""
    start, end = _span(uri)
    if start == end or uri[start:end].startswith("${"):
        return uri
    remember_password(uri)
    os.environ[VARIABLE] = uri[start:end]
    return f"{uri[:start]}${{oc.env:{VARIABLE}}}{uri[end:]}"


def remember_password(uri: str) -> None:
    password = uri[slice(*_span(uri))]
    _known.update({password, unquote(password)} - {""})


def without_password(text: str) -> str:
    """For the messages of libraries, which quote the URI."""
    for password in sorted(_known, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", text)
    return _IN_QUERY.sub(r"\1***", _IN_TEXT.sub(r"\1***@", text))


def _span(uri: str) -> tuple[int, int]:
    match = _IN_URI.search(uri)
    return match.span(match.lastindex or 0) if match else (0, 0)
