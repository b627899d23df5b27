"""The baseline for fine-tuning: the script that one would write with transformers alone.

python benchmarks/plain_transformers.py FITS.json prints its accuracy. It makes the same fits as `bert_simple`.
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer, get_linear_schedule_with_warmup

Example = dict[str, Any]


def fit(train: list[Example], test: list[Example], job: dict[str, Any]) -> int:
    """How many test examples it gets right."""
    tokenizer = AutoTokenizer.from_pretrained(job["encoder"])
    encoder = AutoModel.from_pretrained(job["encoder"], use_kernels=False)
    senses = sorted({example["senses"][0] for example in train})
    device = job["device"]
    head = torch.nn.Linear(encoder.to(device).config.hidden_size, len(senses)).to(device)

    def scores(batch: list[Example]) -> torch.Tensor:
        texts = [example["text"] for example in batch]
        inputs = tokenizer(texts, padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt")
        offsets = inputs.pop("offset_mapping")
        spans = torch.tensor([[example["start"], example["end"]] for example in batch])
        target = ((offsets[..., 0] < spans[:, 1:]) & (offsets[..., 1] > spans[:, :1]))[..., None].to(device)
        inputs = inputs.to(device)
        return head((encoder(**inputs).last_hidden_state * target).sum(dim=1) / target.sum(dim=1).clamp(min=1))

    size, rate = job["batch_size"], job["rate"]
    groups = [{"params": encoder.parameters()}, {"params": head.parameters(), "lr": rate * job["head_rate_factor"]}]
    optimizer = torch.optim.AdamW(groups, lr=rate, weight_decay=0.01, fused=device in ("cpu", "cuda"))
    steps = job["epochs"] * -(-len(train) // size)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    encoder.train()
    for _ in range(job["epochs"]):
        for rows in torch.randperm(len(train)).split(size):
            batch = [train[row] for row in rows]
            labels = torch.tensor([senses.index(example["senses"][0]) for example in batch]).to(device)
            torch.nn.functional.cross_entropy(scores(batch), labels).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    encoder.eval()
    with torch.no_grad():
        guesses = torch.cat([scores(test[start : start + 2 * size]) for start in range(0, len(test), 2 * size)]).argmax(
            dim=1
        )
    return sum(senses[guess] in example["senses"] for guess, example in zip(guesses.tolist(), test, strict=True))


if __name__ == "__main__":
    torch.manual_seed(1)
    job = json.loads(Path(sys.argv[1]).read_text())
    print(sum(fit(train, test, job) for train, test in job["fits"]) / sum(len(test) for _, test in job["fits"]))
