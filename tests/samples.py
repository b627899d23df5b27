"""Small synthetic inputs whose right answers are known."""

import functools
import string
from pathlib import Path

import numpy as np
import pandas as pd

from senseshift.data.types import Usage

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

TOPICS = {
    "river": ["water", "fish", "boat", "reed", "mud", "swim", "shore", "flood"],
    "money": ["loan", "coin", "debt", "cash", "rate", "clerk", "vault", "pay"],
    "farm": ["cow", "barn", "wheat", "plough", "hay", "sheep", "field", "cart"],
    "office": ["screen", "click", "desk", "cable", "file", "mail", "print", "key"],
}
#: Each target's topic in the old and in the new period.
TARGETS = {
    "bank": ("river", "money"),
    "mouse": ("farm", "office"),
    "otter": ("river", "river"),
    "purse": ("money", "money"),
    "goat": ("farm", "farm"),
    "stapler": ("office", "office"),
}
#: Overrides for a change job, and for a WSD job, on the files of `write_project`.
CHANGE = ("dataset=corpora", "dataset.old=old.txt", "dataset.new=new.txt", "dataset.gold_binary=gold.txt")
WSD = ("dataset=table", "dataset.path=uses.tsv", "protocol.folds=3")


def sentences(period, count=600, seed=0):
    """Each keeps to one topic, and may hold a target of that topic."""
    rng = np.random.default_rng([seed, period])
    for topic in rng.choice(list(TOPICS), count):
        words = TOPICS[topic] + [word for word, topics in TARGETS.items() if topics[period] == topic]
        yield " ".join(rng.choice(words, 8))


def usages(per_word=45, seed=0):
    """Two words with two senses each, which the neighbours give away. `bank` turns to money in 1900."""
    rng = np.random.default_rng(seed)
    found = []
    for word in ("bank", "mouse"):
        for number in range(per_word):
            year = 1800 + 200 * number // per_word
            sense = TARGETS[word][year >= 1900 if word == "bank" else int(rng.random() < 0.4)]
            left, right = (" ".join(rng.choice(TOPICS[sense], rng.integers(2, 6))) for _ in range(2))
            form = word + "s" * (number % 5 == 0)
            span = len(left) + 1, len(left) + 1 + len(form)
            text = f"{left} {form} {right}"
            found.append(Usage(f"{word}{number}", word, text, *span, (sense,), f"book{number % 6}", year))
    return tuple(found)


@functools.cache
def _project_files():
    table = pd.DataFrame(vars(usage) | {"sense": usage.senses[0]} for usage in usages())
    unwritten = ["senses", "split", "metadata", "token_starts", "is_lemma_guessed"]
    return {
        "old.txt": "".join(f"{line}.\n" for line in sentences(0)),
        "new.txt": "".join(f"{line}.\n" for line in sentences(1)),
        "gold.txt": "".join(f"{word}\t{int(old != new)}\n" for word, (old, new) in TARGETS.items()),
        "uses.tsv": table.drop(columns=unwritten).to_csv(sep="\t", index=False),
    }


def write_project(folder):
    for name, text in _project_files().items():
        (folder / name).write_text(text, encoding="utf-8")


def write_bert(folder, seed=0):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + "αεικμνορσςόά"
    words = [*TARGETS, *(word for topic in TOPICS.values() for word in topic)]
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *".,<>/",
        *letters,
        *(f"##{x}" for x in letters),
        *words,
    ]
    numbered = {token: number for number, token in enumerate(vocabulary)}
    BertTokenizer(vocab=numbered, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(seed)
    # Larger weights than usual, so that a target's vector depends on its neighbours without any pretraining.
    config = BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, initializer_range=0.15, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder


def write_all_words(folder, count=150):
    """Sentences of one topic, with several targets each. `goat` has senses, and only the test part shows it."""
    folder.mkdir(exist_ok=True)
    rng, rows = np.random.default_rng(0), []
    # So many words, that a model does better to read the context than to learn each one.
    topics = {word: tuple(TOPICS) for word in ["bank", *string.ascii_lowercase[1:]]}
    for number in range(count):
        split, topic = ("train", "train", "train", "dev", "test")[number % 5], rng.choice(list(TOPICS))
        words = [*rng.choice(list(topics), 3, replace=False), *["goat"] * (split == "test")]
        tokens = rng.permutation([*words, "a", *TOPICS[topic]]).tolist()
        for word in words:
            start = len(" ".join([*tokens[: tokens.index(word)], ""]))
            rows.append((word, "NOUN", f"{word}%{topic}", " ".join(tokens), start, start + len(word), split))
    table = pd.DataFrame(rows, columns=["lemma", "pos", "sense", "text", "start", "end", "split"])
    for split, own in table.groupby("split"):
        own.drop(columns="split").to_csv(folder / f"{split}.tsv", sep="\t", index=False)
    topics |= {"goat": tuple(TOPICS), "a": ("farm",), "stapler": ("office",)}
    senses = [(word, "n", f"{word}%{one}", " ".join(TOPICS[one])) for word, own in topics.items() for one in own]
    pd.DataFrame(senses, columns=["lemma", "pos", "sense", "gloss"]).to_csv(
        folder / "glosses.tsv", sep="\t", index=False
    )
