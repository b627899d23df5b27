"""The settings that all models with a transformer share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import PositiveInt

from senseshift.data.types import Usage
from senseshift.encoder.inputs import Tokenised, Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import Encoding
from senseshift.workspace import Workspace
from senseshift.wsd.model import Study, WsdModel


@dataclass(frozen=True)
class Encoded(WsdModel):
    encoder: str
    max_length: PositiveInt
    long_sentences: Literal["window", "cut"]
    fold_unknown: bool

    uses = ("trainer",)

    def tokenise(self, usages: Sequence[Usage], workspace: Workspace) -> Tokenised:
        tokenising = Tokenising(Encoder(self.encoder), self.max_length, self.fold_unknown, self.long_sentences)
        return tokenising.apply(usages, workspace.cache)

    def encoding(self, study: Study) -> Encoding:
        """The study's usages are those that kept their target, so each has an input."""
        inputs = self.tokenise(study.usages, study.workspace).inputs
        return Encoding(Encoder(self.encoder), [use for use in inputs if use], study.hardware)
