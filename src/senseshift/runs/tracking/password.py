"""Keep the password of a tracking URI out of everything that is printed or stored."""

import os
import re
from urllib.parse import unquote

#: The environment variable to which a password is moved.
VARIABLE = "SENSESHIFT_TRACKING_PASSWORD"

# Up to the last "@", since people forget to escape one in a password.
_IN_URI = re.compile(r"^\w[\w+.-]*://[^:/@]*:(.+)@|[?&](?:password|pwd)=([^&]+)", re.IGNORECASE | re.DOTALL)
_IN_TEXT = re.compile(r"(://[^:/@\s]*:)[^\s$]\S*@")
_IN_QUERY = re.compile(r"([?&](?:password|pwd)=)[^&\s$][^&\s]*", re.IGNORECASE)
_known: set[str] = set()


def hide_password(uri: str) -> str:
    """Move a URI's password to the environment, and return the URI with a reference to it in its place.

    Hydra saves such references unresolved, so the password reaches no file.
    """
    start, end = _span(uri)
    if start == end or uri[start:end].startswith("${"):
        return uri
    remember_password(uri)
    os.environ[VARIABLE] = uri[start:end]
    return f"{uri[:start]}${{oc.env:{VARIABLE}}}{uri[end:]}"


def remember_password(uri: str) -> None:
    """Note a URI's password, so that `without_password` masks it wherever it appears."""
    password = uri[slice(*_span(uri))]
    _known.update({password, unquote(password)} - {""})


def without_password(text: str) -> str:
    """Return a text with every known password, and any that stands in a URI, replaced by stars."""
    for password in sorted(_known, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", text)
    return _IN_QUERY.sub(r"\1***", _IN_TEXT.sub(r"\1***@", text))


def _span(uri: str) -> tuple[int, int]:
    """Return where a URI's password starts and ends, or an empty span if it has none."""
    match = _IN_URI.search(uri)
    return match.span(match.lastindex or 0) if match else (0, 0)
