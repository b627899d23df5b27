"""Parts of a TEI file as small trees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Text(NamedTuple):
    """Characters between two tags."""

    characters: str
    #: The line of the file on which they end.
    last_line: int


@dataclass(slots=True)
class Element:
    """An element and its content. Names come without their namespace."""

    tag: str
    attributes: Mapping[str, str]
    line: int
    content: list["Element | Text"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        """Return an attribute's value, which is empty if the element lacks it."""
        return self.attributes.get(attribute, "")

    @property
    def children(self) -> list["Element"]:
        """The elements directly inside it."""
        return [part for part in self.content if isinstance(part, Element)]

    @property
    def text(self) -> str:
        """All characters inside it."""
        return "".join(part.text if isinstance(part, Element) else part.characters for part in self.content)

    def find(self, *tags: str) -> list["Element"]:
        """Return the elements of these names at any depth inside it."""
        return [path[-1] for path in self.paths() if path[-1].tag in tags]

    def paths(self) -> Iterator[tuple["Element", ...]]:
        """Yield a path to each element inside it, as a tuple that leads from one of its children to that element."""
        for child in self.children:
            yield (child,)
            yield from ((child, *path) for path in child.paths())
