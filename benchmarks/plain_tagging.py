"""The baseline for `predict`: the script that one would write with transformers alone, given a table of the uses.

python benchmarks/plain_tagging.py ENCODER USES.tsv prints how many uses it tagged. As `wsd_best` does, it reads up to
256 tokens around each target, and averages the target's tokens over the top third of the layers. Its batches are
sorted by length. Its head is not trained, which changes nothing about the time.
"""

import csv
import sys
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

WINDOW = 256
BATCH = 32


def main(name: str, table: str) -> None:
    """Tag each use of a table."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    encoder = AutoModel.from_pretrained(name, use_kernels=False)
    head = torch.nn.Linear(encoder.config.hidden_size, 2)
    with Path(table).open(encoding="utf-8", newline="") as file:
        uses = list(csv.DictReader(file, delimiter="\t"))

    encoded = tokenizer([use["text"] for use in uses], add_special_tokens=False, return_offsets_mapping=True)
    room = WINDOW - 2
    inputs = []
    for use, ids, offsets in zip(uses, encoded["input_ids"], encoded["offset_mapping"], strict=True):
        target = [
            at for at, (left, right) in enumerate(offsets) if left < int(use["end"]) and right > int(use["start"])
        ]
        first = max(min(target[0] - room // 2, len(ids) - room), 0)
        window = [tokenizer.cls_token_id, *ids[first : first + room], tokenizer.sep_token_id]
        inputs.append((window, [at - first + 1 for at in target]))
    inputs.sort(key=lambda one: len(one[0]))

    senses = []
    for start in range(0, len(inputs), BATCH):
        windows, targets = zip(*inputs[start : start + BATCH], strict=True)
        with torch.inference_mode():
            batch = tokenizer.pad({"input_ids": list(windows)}, return_tensors="pt")
            layers = encoder(**batch, output_hidden_states=True).hidden_states
            top = torch.stack(layers[(len(layers) - 1) * 2 // 3 + 1 :]).mean(dim=0)
            senses += [int(head(own[target].mean(dim=0)).argmax()) for own, target in zip(top, targets, strict=True)]
    print(len(senses))


if __name__ == "__main__":
    main(*sys.argv[1:])
