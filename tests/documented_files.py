"""A small synthetic file for each one that the manual's commands name."""

from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from tests import samples


def write_all(folder):
    def write(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")

    for period, side in enumerate(("old", "new")):
        lines = list(samples.sentences(period, 300))
        for name in (
            ("1900.txt", "books/1850.txt", "letters/1850.txt"),
            ("2000.txt", "books/modern/a.txt", "letters/1950.txt"),
        )[period]:
            write(name, "".join(f"{line}.\n" for line in lines))
        write(f"unita/T{period}.txt", "\n".join("".join(f"{w}\tNOUN\t{w}\n" for w in line.split()) for line in lines))
        rows = ("".join(f"{n}\t{w}\t{w}" + "\t_" * 7 + "\n" for n, w in enumerate(line.split(), 1)) for line in lines)
        write(f"{side}.conllu", "\n".join(rows))
    texts = [(" ".join(samples.sentences(period, 200)), year) for period, year in enumerate((-50, 50))]
    pd.DataFrame(texts, columns=["Body", "date"]).to_csv(folder / "texts.csv", index=False)
    for name in ("words.txt", "unita/targets.txt"):
        write(name, "\n".join(samples.TARGETS))
    write("unita/gold.txt", (folder / "gold.txt").read_text().replace("\t", " "))
    _write_vectors(folder)
    _write_all_words(folder)

    usages, table = samples.usages(), pd.read_csv(folder / "uses.tsv", sep="\t")
    table.assign(split=["train", "train", "dev", "train", "test"] * 18).to_csv(
        folder / "split.tsv", sep="\t", index=False
    )
    table.to_excel(folder / "uses.xlsx", index=False)
    books = pd.factorize(table["document"])[0]
    by_whom = table.assign(genre=np.array(["novel", "tale"])[books % 2], gender=np.array(["F", "M"])[books // 3])
    by_whom.to_csv(folder / "uses.tsv", sep="\t", index=False)
    table.rename(columns={"sense": "Label"}).to_csv(folder / "uses.csv", index=False)
    table[["text"]].to_csv(folder / "sentences.tsv", sep="\t", index=False)
    write("starred.txt", "".join(f"{u.senses[0]}|{u.text[: u.start]}*{u.lemma}*{u.text[u.end :]}\n" for u in usages))
    for name, own in (("train.xml", usages[::2]), ("test.xml", usages[1::2])):
        write(name, f"<corpus>{''.join(map(_instance, own))}</corpus>")
    tokens = [
        (
            word,
            u.lemma if word.startswith(u.lemma) else word,
            u.senses[0] if word.startswith(u.lemma) else "",
            u.document,
            "IB"[n == 0],
        )
        for u in usages
        for n, word in enumerate(u.text.split())
    ]
    pd.DataFrame(tokens, columns=["surface", "lemma", "sense", "chapter", "boundary"]).to_csv(
        folder / "corpus.tsv", sep="\t", index=False
    )
    for lemma, own in table.groupby("lemma"):
        spans = own["start"].astype(str) + ":" + own["end"].astype(str)
        uses = {
            "identifier": own["id"],
            "grouping": 1 + (own["year"] >= 1900),
            "context": own["text"],
            "indexes_target_token": spans,
        }
        write(f"dwug_en/data/{lemma}/uses.csv", pd.DataFrame(uses).to_csv(sep="\t", index=False))
        write(
            f"dwug_en/clusters/opt/{lemma}.csv",
            own[["id", "sense"]].to_csv(sep="\t", index=False, header=["identifier", "cluster"]),
        )
    _write_chj(write, usages)
    _write_novels(folder, write, table)


def _write_novels(folder, write, table):
    """For the historian's guide. `train` stands for `bank`, and `gare` for `mouse`."""
    french = {"bank": "train", "mouse": "gare", "flood": "tout de suite"}
    books = []
    for number, year in enumerate((*range(1840, 1870, 5), *range(1895, 1921, 5))):
        lines = samples.sentences(int(year > 1890), 60, seed=year)
        text = "".join(" ".join(french.get(word, word) for word in line.split()) + ".\n" for line in lines)
        write(f"novels/{year}_novel.txt", text)
        books.append((f"{year}_novel.txt", year, f"Author {number}", f"Novel {number}", "FM"[number % 2]))
    metadata = pd.DataFrame(books, columns=["file", "date", "author", "title", "gender"])
    metadata.to_excel(folder / "books.xlsx", index=False)
    metadata.to_csv(folder / "books.tsv", sep="\t", index=False)
    write("spellings.tsv", "variant\tstandard\ngarre\tgare\n")

    # What `annotate` would have written.
    labels = table[["lemma", "sense", "text", "document", "year"]].replace(french | {r"s\b": ""}, regex=True)
    labels = labels[labels["lemma"] == "train"]
    labels["period"] = np.where(labels["year"] < 1900, "1800-1899", "1900-1999")
    labels["drawn"] = np.resize(["random", "random", "picked"], len(labels))
    labels.to_csv(folder / "labels.tsv", sep="\t", index=False)


def _write_all_words(folder):
    samples.write_all_words(scratch := folder / "all_words", 30)
    for source, name in (("train", "semcor"), ("glosses", "glosses")):
        pd.read_csv(scratch / f"{source}.tsv", sep="\t").to_csv(folder / f"{name}.tsv.gz", sep="\t", index=False)
    for source, name in (("dev", "semeval2007"), ("test", "ALL")):
        rows = list(pd.read_csv(scratch / f"{source}.tsv", sep="\t").itertuples())
        sentences = "".join(
            f"<sentence><wf>{row.text[: row.start]}</wf>"
            f'<instance id="t{row.Index}" lemma="{row.lemma}" pos="NOUN">{row.lemma}</instance>'
            f"<wf>{row.text[row.end :]}</wf></sentence>"
            for row in rows
        )
        (folder / f"{name}.data.xml").write_text(f'<corpus><text id="d0">{sentences}</text></corpus>')
        (folder / f"{name}.gold.key.txt").write_text("".join(f"t{row.Index} {row.sense}\n" for row in rows))


def _write_vectors(folder):
    from gensim.models import KeyedVectors

    words = [*samples.TARGETS, *samples.TOPICS["river"]]
    for seed, name in enumerate(("1900.vec", "2000.vec", "2000.bin")):
        vectors = KeyedVectors(4)
        vectors.add_vectors(words, np.random.default_rng(seed).normal(size=(len(words), 4)))
        vectors.save_word2vec_format(folder / name, binary=name.endswith("bin"))


def _instance(usage):
    left, word, right = map(
        escape, (usage.text[: usage.start], usage.text[usage.start : usage.end], usage.text[usage.end :])
    )
    answer = f'<answer instance="{usage.id}" senseid="{usage.senses[0]}"/>'
    context = f"<context>{left}<head>{word}</head>{right}</context>"
    return f'<lexelt item="{usage.lemma}"><instance id="{usage.id}">{answer}{context}</instance></lexelt>'


def _write_chj(write, usages):
    """The masked release, and the export that restores it. `bank` stands for 心, which both presets ask for."""
    masked, export = [], ["サンプル ID\t開始位置\t前文脈\tキー\t後文脈\t語彙素"]
    for number, usage in enumerate(usage for usage in usages if usage.lemma == "bank"):
        sample = f"20-{('竹取0900', '土佐0934')[number % 2]}_{number:05}"
        left, right = (
            ["".join(chr(0x3042 + ord(c) % 40) for c in w[:2]) for w in side.split()]
            for side in (usage.text[: usage.start], usage.text[usage.end :])
        )
        position = 10
        for n, word in enumerate([*left, "心", *right, "。"]):
            sense = {"river": "1.3000", "money": "1.3001"}[usage.senses[0]] if word == "心" else ""
            masked.append(
                "\t".join(["", "IB"[n == 0], "〓" * len(word), "〓", sense, sample, str(position), *[""] * 10])
            )
            if sense:
                export.append(
                    "\t".join(
                        [
                            sample,
                            str(position),
                            "#" + "|".join(left) + "|",
                            word,
                            "|" + "|".join([*right, "。"]) + "#",
                            word,
                        ]
                    )
                )
            position += 10 * len(word)
    write("CHJ-WLSP.txt", "\n".join(masked))
    write("exports/a.csv", "\n".join(export))
