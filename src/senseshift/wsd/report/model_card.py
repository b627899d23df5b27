"""The README of an encoder that is written out for the Hugging Face hub."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

import yaml

_DATA = {"name": "Download", "path": "Training", "glosses": "Glosses", "dev": "Dev", "test": "Test"}
_SCORES = {
    "f1": "F1",
    "f1_without_dev": "F1 without the dev sentences",
    "first_sense_f1": "F1 of the dictionary's first sense",
    "accuracy_micro": "Accuracy",
    "mfs_micro": "Accuracy of the most frequent sense",
}
_CARD = """\
---
{front}---

# A sense encoder

This is `{base}`, tuned with senseshift so that a word's vector depends on its sense. Average the last layer's vectors
over the word's subwords, standardise each dimension over your uses, and compare uses by their cosine.

```bash
senseshift change model=contextual model.encoder=THIS_FOLDER dataset=wug dataset.path=dwug_en
```

## Data

{data}

**Before you publish this, add a licence and credit the data.** The terms of the base encoder and of the data apply.

## Results

These are of the whole sense model that the run `{name}` tested. This folder holds only its encoder of uses.

| Measure | Per cent |
|---|---|
{scores}

## Settings

```yaml
{settings}```
"""


def model_card(name: str, base: str, trainings: Sequence[Mapping[str, str]], metrics: Mapping[str, float]) -> str:
    """Return the README, in Markdown, for the encoder that the run `name` tuned from the encoder `base`.

    `trainings` has the settings of that run, and then those of the runs that tuned the encoder before it. Paths are cut
    to their last part, so that the card tells nothing of the user's machine.
    """
    params, *earlier = trainings
    is_local = PurePath(base).is_absolute()
    base = _without_folders(base).partition("@")[0]
    front = {"library_name": "transformers", "pipeline_tag": "feature-extraction"}
    if not is_local:
        front["base_model"] = base
    settings = {
        key: _without_folders(value) for key, value in sorted(params.items()) if key.startswith(("model.", "seed"))
    }
    return _CARD.format(
        front=yaml.safe_dump(front),
        base=base,
        name=_without_folders(name).replace("`", "'"),
        data="\n\nBefore that, it was tuned on:\n\n".join(map(_data_list, [params, *earlier])),
        scores="\n".join(f"| {title} | {100 * metrics[key]:.1f} |" for key, title in _SCORES.items() if key in metrics),
        settings=yaml.safe_dump(settings, allow_unicode=True, width=120),
    )


def _data_list(params: Mapping[str, str]) -> str:
    """Return a Markdown list of the files that a run read, or else of its dataset's name."""
    files = {title: params.get(f"dataset.{key}", "null") for key, title in _DATA.items()}
    listed = [f"- {title}: `{PurePath(file).name}`" for title, file in files.items() if file != "null"]
    return "\n".join(listed) or f"- {params['dataset']}"


def _without_folders(value: str) -> str:
    return PurePath(value).name if PurePath(value).is_absolute() else value
