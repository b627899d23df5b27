"""Parts of a TEI file as small trees."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(slots=True)
class Text:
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
        return [path[-1] for path in self.paths_to(*tags)]

    def paths_to(self, *tags: str) -> list[tuple["Element", ...]]:
        """Return a path to each element that `find` gives, as a tuple that leads from one of its children to it."""
        paths: list[tuple[Element, ...]] = []
        for part in self.content:
            if isinstance(part, Element):
                if part.tag in tags:
                    paths.append((part,))
                for path in part.paths_to(*tags):
                    paths.append((part, *path))
        return paths
