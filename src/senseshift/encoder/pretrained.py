"""A pretrained encoder, named by a hub id, a folder or the run that tuned it."""

import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from senseshift import host
from senseshift.errors import InputError
from senseshift.fingerprint import path_digest

#: The start of an encoder's name that refers to the run which tuned it.
RUN = "run:"
#: The key that marks an exported encoder as tuned, in its config.
TUNED = "tuned_by_senseshift"


@dataclass(frozen=True)
class TunedEncoder:
    """An encoder that a run tuned: a base encoder, and a file of weights that replace some of its own.

    It takes the place of the text `run:NAME` in a model's field `encoder`, once that run has been found.
    """

    run_id: str
    #: The name of the encoder that the run started from.
    base: str
    weights: Path

    def __str__(self) -> str:
        return RUN + self.run_id

    def fingerprint(self) -> str:
        """Return `run:ID`, which identifies the weights wherever their file lies."""
        return str(self)


@dataclass(frozen=True)
class Encoder:
    """A pretrained transformer encoder, known by its name and loaded only when it is needed.

    A model that returns one from its property `pretrained` runs again when the encoder's files change. transformers
    takes seconds to import, so only the methods that load something import it.

    Example:
        >>> encoder = Encoder("FacebookAI/xlm-roberta-base")
        >>> encoder.model()(**encoder.tokenizer()("the bank", return_tensors="pt"))  # doctest: +SKIP
    """

    #: A folder, a hub id, a hub id and a revision as `id@revision`, or a `TunedEncoder`.
    name: str | TunedEncoder
    #: MeCab's dictionary, if the tokenizer uses MeCab and names none.
    dictionary: str = "ipadic"

    def fingerprint(self) -> tuple[str, str]:
        """Return what identifies the encoder in the cache: its digest and its dictionary."""
        return self.digest(), self.dictionary

    def digest(self) -> str:
        """Return the digest of a folder's content, the commit that a hub id names today, or a run's id."""
        if isinstance(self.name, TunedEncoder):
            return str(self.name)
        return path_digest(self._folder) if self._folder.is_dir() else self.pinned()

    def pinned(self) -> str:
        """Return a name that will mean the same base encoder later, and from another working folder."""
        if self._folder.is_dir():
            return str(self._folder.resolve())
        return f"{self.base.partition('@')[0]}@{_hub_folder(self.base).name}"

    @property
    def base(self) -> str:
        """Return the name of the encoder that this one was tuned from, or else its own."""
        return self.name.base if isinstance(self.name, TunedEncoder) else self.name

    def tuned_weights(self) -> dict[str, Any]:
        """Return the weights that differ from the base encoder's, by their names in transformers."""
        from safetensors.torch import load_file

        return load_file(self.name.weights) if isinstance(self.name, TunedEncoder) else {}

    def width(self) -> int:
        """Return the size of the encoder's vectors without importing transformers, or 0 if its config lacks it."""
        config = self._plain_config()
        return config.get("hidden_size") or config.get("dim") or 0

    def is_tuned(self) -> bool:
        """Tell whether a run tuned this encoder on senses. It may have been exported to a folder since."""
        return isinstance(self.name, TunedEncoder) or TUNED in self._plain_config()

    def _plain_config(self) -> dict[str, Any]:
        """Read the encoder's `config.json` as a dictionary, which is empty if the file is unreadable."""
        folder = self._folder if self._folder.is_dir() else _hub_folder(self.base)
        try:
            return json.loads((folder / "config.json").read_bytes())
        except (OSError, ValueError):  # loading it will say what is wrong
            return {}

    def tokenizer(self) -> Any:
        """Load the encoder's tokenizer."""
        mecab = self.mecab_options()
        with self._loading() as transformers:
            options = {"mecab_kwargs": mecab} if mecab else {}
            tokenizer = transformers.AutoTokenizer.from_pretrained(**self._source(), **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(f"The encoder {self.name} has no vocabulary. Save its tokenizer beside its weights.")
        return tokenizer

    def mecab_options(self) -> dict[str, Any]:
        """Return the options for MeCab that the tokenizer needs, or none if it does not use MeCab.

        A config that names no dictionary is older than that option, and means IPA. transformers would take UniDic.
        """
        with self._loading() as transformers:
            source = self._source()
            try:
                file = transformers.utils.cached_file(
                    source["pretrained_model_name_or_path"], "tokenizer_config.json", revision=source["revision"]
                )
            except OSError:  # a tokenizer need not have this file
                file = None
            config = json.loads(Path(file).read_bytes()) if file else {}
        if config.get("word_tokenizer_type") != "mecab":
            return {}
        return {"mecab_dic": self.dictionary, **(config.get("mecab_kwargs") or {})}

    def config(self) -> Any:
        """Load the encoder's config, as transformers' object."""
        with self._loading() as transformers:
            return transformers.AutoConfig.from_pretrained(**self._source())

    def model(self) -> Any:
        """Load the encoder with any tuned weights, in float32 and in eval mode, and refuse an incomplete one."""
        import torch

        with self._loading() as transformers, torch.random.fork_rng(devices=[]):
            # On CUDA, transformers would fetch kernels from the Hub.
            model, loading = transformers.AutoModel.from_pretrained(
                **self._source(), dtype="float32", output_loading_info=True, use_kernels=False
            )
        # transformers fills absent weights at random, and only logs it. The pooler is never used here.
        absent = sorted(key for key in loading["missing_keys"] if not key.startswith("pooler."))
        if absent or model.config.is_encoder_decoder:
            cause = f"lacks weights such as {absent[0]}" if absent else "is an encoder-decoder"
            raise InputError(f"The encoder {self.name} {cause}. Set model.encoder to a whole BERT-like model.")
        if strays := model.load_state_dict(self.tuned_weights(), strict=False).unexpected_keys:
            raise InputError(f"{self.name} tuned {strays[0]}, which {self.base} lacks. Train it again.")
        return model

    def classifier(self) -> Any:
        """Load the encoder with its head for classifying texts, in float32 and in eval mode. Refuse one without it."""
        import torch

        with self._loading() as transformers, torch.random.fork_rng(devices=[]):
            model, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
                **self._source(), dtype="float32", output_loading_info=True, use_kernels=False
            )
        if loading["missing_keys"] or isinstance(self.name, TunedEncoder):
            raise InputError(
                f"{self.name} has no trained head for pairs of texts. Name a cross-encoder, or use model=contextual."
            )
        return model

    @property
    def _folder(self) -> Path:
        return Path(self.base).expanduser()

    def _source(self) -> dict[str, Any]:
        """Return the arguments with which `from_pretrained` finds the base encoder."""
        source, _, revision = self.base.partition("@")
        if self._folder.is_dir():
            source = str(self._folder)
            revision = ""
        return {"pretrained_model_name_or_path": source, "revision": revision or "main", "trust_remote_code": False}

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        """Yield the module transformers, silenced, and turn its errors in the block into ones for the user."""
        self.pinned()  # fails fast, and in plain words, on a name that is neither a folder nor on the hub
        import transformers

        host.silence("transformers")
        host.change(_show_bars, False, transformers.logging.is_progress_bar_enabled())
        try:
            yield transformers
        except ImportError as error:
            raise InputError(
                f"The encoder {self.name} needs a package: {_first_line(error)}\n"
                "For Japanese tokenizers, install senseshift's `ja` extra."
            ) from error
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(f"Cannot load the encoder {self.name}: {_first_line(error)}") from error


@functools.cache
def _hub_folder(name: str) -> Path:
    """Fetch a hub model's config, and return its local folder, which is named after the commit."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError

    try:
        repository, _, revision = name.partition("@")
        return Path(hf_hub_download(repository, "config.json", revision=revision or None)).parent
    except (OSError, ValueError, HfHubHTTPError) as error:
        raise InputError(
            f"The encoder {name} is no folder, and the Hugging Face hub did not serve it ({type(error).__name__}).\n"
            "Check the name and the connection, or give the folder of a saved model."
        ) from error


def _show_bars(shown: bool) -> None:
    from transformers import logging

    (logging.enable_progress_bar if shown else logging.disable_progress_bar)()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
