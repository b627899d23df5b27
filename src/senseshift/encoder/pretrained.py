"""A pretrained encoder, named by a hub id or a folder."""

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


@dataclass(frozen=True)
class Encoder:
    """transformers takes seconds to import, so it is imported only when the cache lacks something."""

    #: A folder, a hub id, or a hub id and a revision as `id@revision`.
    name: str
    #: MeCab's dictionary, if the tokenizer uses MeCab and names none.
    dictionary: str = "ipadic"

    def fingerprint(self) -> tuple[str, str]:
        return self.digest(), self.dictionary

    def digest(self) -> str:
        """The content of a folder, or the commit that a hub id names today."""
        return path_digest(self._folder) if self._folder.is_dir() else self.pinned()

    def pinned(self) -> str:
        """A name that will mean the same encoder later, and from another working folder."""
        if self._folder.is_dir():
            return str(self._folder.resolve())
        return f"{self.name.partition('@')[0]}@{_hub_folder(self.name).name}"

    def width(self) -> int:
        """Of its layers, read without transformers. 0 if the config does not say."""
        folder = self._folder if self._folder.is_dir() else _hub_folder(self.name)
        try:
            config = json.loads((folder / "config.json").read_bytes())
        except (OSError, ValueError):  # loading it will say what is wrong
            return 0
        return config.get("hidden_size") or config.get("dim") or 0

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
        return model

    @property
    def _folder(self) -> Path:
        return Path(self.name).expanduser()

    def _source(self) -> dict[str, Any]:
        source, _, revision = (self._folder, "", "") if self._folder.is_dir() else self.name.partition("@")
        return {"pretrained_model_name_or_path": source, "revision": revision or "main", "trust_remote_code": False}

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        self.digest()  # fails fast, and in plain words, on a name that is neither a folder nor on the hub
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
            f"model.encoder={name} is no folder, and the Hugging Face hub did not serve it ({type(error).__name__}).\n"
            "Check the name and the connection, or give the folder of a saved model."
        ) from error


def _show_bars(shown: bool) -> None:
    from transformers import logging

    (logging.enable_progress_bar if shown else logging.disable_progress_bar)()


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
