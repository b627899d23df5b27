"""A pretrained encoder, named by a hub id, a folder or the run that tuned it."""

import functools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from senseshift import host
from senseshift.errors import InputError
from senseshift.fingerprint import path_digest

RUN = "run:"
#: A key in the config of an exported encoder.
TUNED = "tuned_by_senseshift"


class TunedName(str):
    """`run:ID`, with what it stands for: another encoder, and a file of the weights that replace some of its own.

    It is a string, so any model's `encoder` can hold it, and cache keys see only the id.
    """

    base: str
    weights: Path

    @classmethod
    def of(cls, run_id: str, base: str, weights: Path) -> "TunedName":
        name = cls(RUN + run_id)
        name.base, name.weights = base, weights
        return name


@dataclass(frozen=True)
class Encoder:
    """transformers takes seconds to import, so it is imported only when the cache lacks something."""

    #: A folder, a hub id, a hub id and a revision as `id@revision`, or a `TunedName`.
    name: str
    #: MeCab's dictionary, if the tokenizer uses MeCab and names none.
    dictionary: str = "ipadic"

    def fingerprint(self) -> tuple[str, str]:
        return self.digest(), self.dictionary

    def digest(self) -> str:
        """The content of a folder, the commit that a hub id names today, or a run's id."""
        if isinstance(self.name, TunedName):
            return str(self.name)
        return path_digest(self._folder) if self._folder.is_dir() else self.pinned()

    def pinned(self) -> str:
        """A name that will mean the same base later, and from another working folder."""
        if self._folder.is_dir():
            return str(self._folder.resolve())
        return f"{self.base.partition('@')[0]}@{_hub_folder(self.base).name}"

    @property
    def base(self) -> str:
        """The name of what it was tuned from, or else its own."""
        return self.name.base if isinstance(self.name, TunedName) else self.name

    def tuned_weights(self) -> dict[str, Any]:
        """Those that differ from its base's, by their names in transformers."""
        from safetensors.torch import load_file

        return load_file(self.name.weights) if isinstance(self.name, TunedName) else {}

    def width(self) -> int:
        """Of its layers, read without transformers. 0 if the config does not say."""
        config = self._plain_config()
        return config.get("hidden_size") or config.get("dim") or 0

    def is_tuned(self) -> bool:
        """On senses, by a run, which may have been exported since."""
        return isinstance(self.name, TunedName) or TUNED in self._plain_config()

    def _plain_config(self) -> dict[str, Any]:
        folder = self._folder if self._folder.is_dir() else _hub_folder(self.base)
        try:
            return json.loads((folder / "config.json").read_bytes())
        except (OSError, ValueError):  # loading it will say what is wrong
            return {}

    def tokenizer(self) -> Any:
        mecab = self.mecab_options()
        with self._loading() as transformers:
            options = {"mecab_kwargs": mecab} if mecab else {}
            tokenizer = transformers.AutoTokenizer.from_pretrained(**self._source(), **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(f"The encoder {self.name} has no vocabulary. Save its tokenizer beside its weights.")
        return tokenizer

    def mecab_options(self) -> dict[str, Any]:
        """Empty for a tokenizer without MeCab.

        A config that names no dictionary is older than that option, and means IPA. transformers would take UniDic.
        """
        with self._loading():
            from transformers.models.auto.tokenization_auto import get_tokenizer_config

            config = get_tokenizer_config(**self._source())
        if config.get("word_tokenizer_type") != "mecab":
            return {}
        return {"mecab_dic": self.dictionary, **(config.get("mecab_kwargs") or {})}

    def config(self) -> Any:
        with self._loading() as transformers:
            return transformers.AutoConfig.from_pretrained(**self._source())

    def model(self) -> Any:
        """In float32 and in eval mode."""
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

    @property
    def _folder(self) -> Path:
        return Path(self.base).expanduser()

    def _source(self) -> dict[str, Any]:
        source, _, revision = (self._folder, "", "") if self._folder.is_dir() else self.base.partition("@")
        return {"pretrained_model_name_or_path": source, "revision": revision or "main", "trust_remote_code": False}

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        self.pinned()  # fails fast, and in plain words, on a name that is neither a folder nor on the hub
        import transformers
        from safetensors import SafetensorError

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
    """It holds the config, and is named after the commit."""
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
