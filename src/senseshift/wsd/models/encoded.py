"""The settings that all models with a transformer share."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal

from pydantic import PositiveInt

from senseshift.data.types import Usage
from senseshift.encoder.inputs import Tokenised, Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import Encoding
from senseshift.workspace import Workspace
from senseshift.wsd.model import Study, WsdModel

#: In a saved model's folder: the layers that a run tuned, if its encoder has any.
TUNED_WEIGHTS = "encoder.safetensors"


@dataclass(frozen=True)
class Encoded(WsdModel):
    """A model that reads its examples with a transformer."""

    encoder: str
    max_length: PositiveInt
    long_sentences: Literal["window", "cut"]
    fold_unknown: bool
    _: KW_ONLY
    #: A saved model sets these, to read text as it did in training: see `Encoder` and `Tokenising`.
    dictionary: str = "ipadic"
    keep_voicing: bool = True

    uses = ("trainer",)

    @cached_property
    def pretrained(self) -> Encoder:
        return Encoder(self.encoder, self.dictionary)

    def learns_from_dev(self) -> bool:
        return False

    def tokenise(self, usages: Sequence[Usage], workspace: Workspace) -> Tokenised:
        tokenising = Tokenising(
            self.pretrained, self.max_length, self.fold_unknown, self.long_sentences, keep_voicing=self.keep_voicing
        )
        return tokenising.apply(usages, workspace.cache)

    def encoding(self, study: Study) -> Encoding:
        """The study's usages are those that kept their target, so each has an input."""
        inputs = self.tokenise(study.usages, study.workspace).inputs
        return Encoding(self.pretrained, [use for use in inputs if use], study.hardware)
