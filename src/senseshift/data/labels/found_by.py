"""How a word's uses were found. A table of uses says so in a column, from which a saved model learns it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from senseshift.data.corpus.sentences import Layer
from senseshift.data.labels.targets import Target

#: The column of a table of uses, and the key in a use's metadata, that holds a `FoundBy` as text.
FOUND_BY = "found_by"
_KEYS = ("forms", "layer", "lowercase", "language", "lemmatiser", "spelling")


@dataclass(frozen=True)
class FoundBy:
    """All that decides which words of a text are uses of a target.

    Example:
        >>> str(FoundBy(Target.parse("tier|thier"), "lemma", True, "de", "2.0.0", {"thiere": "tiere"}))
        'forms=tier|thier; layer=lemma; lowercase=true; language=de; lemmatiser=2.0.0; spelling=thiere>tiere'
    """

    target: Target
    layer: Layer = "token"
    lowercase: bool = True
    #: The language by which raw text was split or lemmatised. It is None where the files had their own lemmas.
    language: str | None = None
    #: The version of the lemmatiser or the word splitter.
    lemmatiser: str = ""
    #: The standard spelling of each variant that bears on this target.
    spellings: Mapping[str, str] = field(default_factory=dict)

    @property
    def reading(self) -> tuple[Layer, bool, str | None]:
        """The layer, case and language. Words that share them can be sought in one reading of a text."""
        return self.layer, self.lowercase, self.language

    def __str__(self) -> str:
        target = self.target
        forms = [_escaped(form).replace("*", "%2A") for form in target.forms] + list(map(_escaped, target.patterns))
        if target.as_written and len(forms) == 1:
            forms *= 2
        pairs = [f"{_escaped(variant)}>{_escaped(standard)}" for variant, standard in self.spellings.items()]
        lowercase = str(self.lowercase).lower()
        values = ("|".join(forms), self.layer, lowercase, self.language, self.lemmatiser, ",".join(pairs))
        return "; ".join(f"{key}={value}" for key, value in zip(_KEYS, values, strict=True) if value)

    @classmethod
    def parse(cls, name: str, text: str) -> "FoundBy | None":
        """Read from a cell how the word of this `name` was found. Other text, as in a user's own column, gives None."""
        values = {key.strip(): value.strip() for key, _, value in (part.partition("=") for part in text.split(";"))}
        layer = values.get("layer", "token")
        lowercase = values.get("lowercase", "true")
        pairs = [pair.split(">") for pair in values.get("spelling", "").split(",") if pair]
        is_sound = values.keys() <= {*_KEYS, ""} and layer in ("token", "lemma") and lowercase in ("true", "false")
        if not (is_sound and values.get("forms") and all(len(pair) == 2 for pair in pairs)):
            return None
        typed = Target.parse(values["forms"])
        return cls(
            Target(name, tuple(map(unquote, typed.forms)), tuple(map(unquote, typed.patterns)), typed.as_written),
            "lemma" if layer == "lemma" else "token",
            lowercase == "true",
            values.get("language"),
            values.get("lemmatiser", ""),
            {unquote(variant): unquote(standard) for variant, standard in pairs},
        )


def _escaped(word: str) -> str:
    """Write the signs that part a cell's values as a web address would, as in %7C for |."""
    return re.sub("[%|;,>]", lambda sign: f"%{ord(sign[0]):X}", word)
