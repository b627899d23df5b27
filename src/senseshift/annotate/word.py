"""A word that is being labelled: its uses, and what is known of them before any label."""

from collections.abc import Callable
from dataclasses import dataclass, field

from senseshift.annotate.classifier import Similarities
from senseshift.annotate.labels import Label
from senseshift.annotate.pool import Pool
from senseshift.data.types import Usage


@dataclass
class Word:
    """One word's pool, with what helps to label it. The helps are filled in while the page is already open."""

    pool: Pool
    #: Returns the text before a use's sentence and the text after it.
    surroundings: Callable[[Usage], tuple[str, str]] = lambda use: ("", "")
    #: The labels that came with a table of uses.
    given_labels: list[Label] = field(default_factory=list)
    #: The positions in each induced cluster, by its name, with the most typical first.
    clusters: dict[str, list[int]] = field(default_factory=dict)
    #: Whether the user chose the unit that intervals count, which each use's metadata then names.
    has_chosen_unit: bool = False
    similarities: Similarities | None = None
    #: A sentence on what is still being prepared, or on what failed. It is empty once all is ready.
    progress: str = "The model is being prepared. Until then, all uses are drawn at random."
