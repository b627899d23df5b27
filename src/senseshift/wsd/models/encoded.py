"""The settings and methods that all WSD models with a transformer share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pydantic import PositiveInt

from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML
from senseshift.encoder.inputs import Tokenised, Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import Encoding
from senseshift.workspace import Workspace
from senseshift.wsd.model import Study, WsdModel

#: The file in a saved model's folder that holds the layers which a run tuned, if its encoder has any.
TUNED_WEIGHTS = "encoder.safetensors"


@dataclass(frozen=True, kw_only=True)
class Encoded(WsdModel):
    """The base of the models that read their examples with a transformer."""

    #: A name on the Hugging Face hub, a folder, or `run:NAME` for the encoder that a run tuned.
    encoder: str = FROM_YAML
    #: The most tokens of a sentence that the encoder reads.
    max_length: PositiveInt = FROM_YAML
    #: "window" keeps the tokens around the target. "cut" keeps the start, and drops an example whose target is lost.
    long_sentences: Literal["window", "cut"] = FROM_YAML
    #: Whether characters that the tokenizer does not know are replaced by the nearest ones that it does.
    fold_unknown: bool = FROM_YAML
    #: MeCab's dictionary. A saved model sets it, to read text as it did in training.
    dictionary: str = Encoder.dictionary
    #: Whether the voicing of kana is written out where the tokenizer would erase it. A saved model sets this too.
    keep_voicing: bool = Tokenising.keep_voicing

    uses = ("trainer",)

    @cached_property
    def pretrained(self) -> Encoder:
        """Return the encoder that the settings name."""
        return Encoder(self.encoder, self.dictionary)

    def learns_from_dev(self) -> bool:
        """Return False, since the dev part at most chooses an epoch and a learning rate."""
        return False

    def tokenise(self, usages: Sequence[Usage], workspace: Workspace) -> Tokenised:
        """Turn uses into the encoder's token ids, through the cache."""
        tokenising = Tokenising(
            self.pretrained, self.max_length, self.fold_unknown, self.long_sentences, keep_voicing=self.keep_voicing
        )
        return tokenising.apply(usages, workspace.cache)

    def encoding(self, study: Study) -> Encoding:
        """Return the frozen encoder's view of a study's uses, in their order."""
        # A study holds only the uses that kept their target, so none is left out here.
        inputs = self.tokenise(study.usages, study.workspace).inputs
        return Encoding(self.pretrained, [use for use in inputs if use], study.hardware)
