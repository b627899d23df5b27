"""What the page is told: the next use, and the figures so far."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from senseshift.annotate.agreement import agreements
from senseshift.annotate.estimates import advice_on, held_out_recall, shares_so_far
from senseshift.annotate.labels import Label
from senseshift.annotate.queue import Offer
from senseshift.annotate.word import Word


def use_view(word: Word, offer: Offer, labels: Sequence[Label], annotator: str) -> dict[str, Any]:
    """Describe a use that is offered. Other people's answers are told only for a dispute, so that kappa is fair."""
    use = word.pool.uses[offer.position]
    before, after = word.surroundings(use)
    answers = {label.annotator: label.answer.name for label in labels if label.position == offer.position}
    return {
        "key": word.pool.keys[offer.position],
        "reason": offer.reason,
        "guess": offer.guess,
        # The text is cut here, since JavaScript counts some characters twice.
        "left": use.text[: use.start],
        "target": use.text[use.start : use.end],
        "right": use.text[use.end :],
        "before": before,
        "after": after,
        "citation": use.citation,
        "period": use.period,
        "own_answer": answers.pop(annotator, ""),
        "other_answers": list(answers.items()) if offer.reason == "disputed" else [],
    }


def counts_view(word: Word, labels: Sequence[Label], annotator: str) -> dict[str, Any]:
    """Count the answers so far: the uses that have each, and the uses in all."""
    answered = {label.position for label in labels}
    distinct = {(label.position, label.answer.name) for label in labels}
    return {
        "by_answer": list(Counter(name for _, name in distinct).items()),
        "answered": len(answered),
        "random": len(word.pool.random_sample(answered)),
        "own": len({label.position for label in labels if label.annotator == annotator}),
        "pool": len(word.pool.uses),
        "total": word.pool.total,
    }


def figures_view(word: Word, labels: Sequence[Label]) -> dict[str, Any]:
    """Return the timeline as it stands, each sense's recall, the advice and the annotators' agreement."""
    shares = shares_so_far(word.pool, labels, word.has_chosen_unit)
    recalls = held_out_recall(word.pool, labels, word.similarities) if word.similarities else {}
    return {
        "shares": json.loads(shares.to_json(orient="records")),
        "recalls": [{"sense": sense, **recall._asdict()} for sense, recall in recalls.items()],
        "advice": [one._asdict() for one in advice_on(word.pool, labels, shares, recalls)],
        "agreements": [one._asdict() for one in agreements(labels)],
        "clusters": [{"name": name, "size": len(members)} for name, members in word.clusters.items()],
        "progress": word.progress,
    }
