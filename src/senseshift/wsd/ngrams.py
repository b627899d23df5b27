"""Character n-grams of a use, which need no word splitter and forgive inflection and spelling."""

import unicodedata
from collections.abc import Sequence

from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from senseshift.data.types import Usage


def plain(text: str) -> str:
    """Without case or accents, which editions of old texts write inconsistently. Kana keep their voicing marks."""
    letters = unicodedata.normalize("NFD", text.casefold())
    return unicodedata.normalize("NFC", "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f"))
