from dataclasses import replace

import numpy as np

from senseshift.annotate.classifier import Similarities
from senseshift.annotate.labels import Answer, Label
from senseshift.annotate.pool import Pool
from senseshift.annotate.queue import Offer, Queue, Request
from tests.annotate.sessions import bank_uses

POOL = Pool.of(bank_uses(), seed=1)
SIMILARITIES = Similarities.of_ngrams(POOL.uses)


def labelled(*positions, annotator=""):
    return [Label(position, annotator, Answer(POOL.uses[position].senses[0])) for position in positions]


def follow(request, count, labels=(), annotator="", clusters=None):
    labels = list(labels)
    offers = []
    for _ in range(count):
        offers.append(Queue(POOL, labels, annotator, SIMILARITIES, clusters or {}).next(request))
        labels += labelled(offers[-1].position, annotator=annotator)
    return offers


def first_of(sense):
    return next(position for position, use in enumerate(POOL.uses) if use.senses == (sense,))


def test_the_order_depends_on_the_seed_and_not_on_ids_or_other_uses():
    fewer = [replace(use, id=f"other{number}") for number, use in enumerate(bank_uses()[::-2])]
    texts = {use.text for use in fewer}
    assert [use.text for use in Pool.of(fewer, 1).uses] == [use.text for use in POOL.uses if use.text in texts]
    assert Pool.of(bank_uses(), 2).keys != POOL.keys


def test_a_sample_is_the_start_of_each_periods_order_and_keeps_what_was_labelled():
    last = POOL.uses[-1]
    small = Pool.of(bank_uses(), 1, sample=5, labelled={last.id})
    for period, order in small.orders.items():
        assert [small.keys[position] for position in order] == [POOL.keys[one] for one in POOL.orders[period][:5]]
    assert small.uses[-1] == last and len(small.uses) == 11 and small.total == 120


def test_the_random_sample_is_unbiased_though_a_rare_sense_was_picked_clean():
    uses = bank_uses()[:60]
    shares = []
    without_picked = []
    for seed in range(400):
        pool = Pool.of(uses, seed)
        rare = {position for position, use in enumerate(pool.uses) if use.senses == ("farm",)}
        labels = [Label(position, "", Answer("farm")) for position in rare]
        for _ in range(6):
            labels.append(Label(Queue(pool, labels, "", None, {}).next(Request()).position, "", Answer("river")))
        sample = pool.random_sample({label.position for label in labels})
        shares.append(len(sample & rare) / len(sample))
        without_picked.append(len(sample - rare))
    assert set(without_picked) == {6}
    assert abs(np.mean(shares) - 5 / 60) < 0.015


def test_a_search_finds_its_sense_and_still_draws_every_third_use_without_a_guess():
    offers = follow(Request("likely", "farm"), 12, labelled(first_of("farm"), first_of("river"), first_of("money")))
    assert [offer.reason for offer in offers] == ["random", "likely", "likely"] * 4
    assert {offer.guess for offer in offers[::3]} == {""}
    assert {POOL.uses[offer.position].period for offer in offers[::3]} == {"1800-1899", "1900-1999"}
    assert {POOL.uses[offer.position].senses for offer in offers if offer.reason == "likely"} == {("farm",)}


def test_the_earliest_uses_come_in_the_order_of_their_years():
    offers = follow(Request("earliest", "farm"), 6, labelled(*range(30)))
    years = [POOL.uses[offer.position].year for offer in offers if offer.reason == "earliest"]
    assert years == sorted(use.year for use in POOL.uses[30:] if use.senses == ("farm",))[:4]


def test_an_unlike_use_has_a_sense_that_was_not_seen():
    rivers = [position for position, use in enumerate(POOL.uses) if use.senses == ("river",)]
    [offer] = follow(Request("unlike"), 1, labelled(*rivers[:10]))
    assert offer.reason == "unlike" and POOL.uses[offer.position].senses != ("river",)


def test_the_mixed_queue_starts_with_the_typical_use_of_each_cluster():
    offers = follow(Request(), 4, clusters={"a": [100, 101], "b": [110, 111]})
    assert offers[1::2] == [Offer(100, "cluster", "a"), Offer(110, "cluster", "b")]


def test_a_period_waits_for_a_skipped_use():
    old, new = POOL.orders.values()
    offers = follow(Request("random", skipped=frozenset([POOL.keys[old[0]]])), len(new) + 1)
    assert [offer.position for offer in offers] == [*new, old[0]]
    assert POOL.random_sample({old[1], old[2], new[0]}) == {new[0]}


def test_a_second_annotator_gets_the_same_random_uses_unless_they_ask_for_new_ones():
    firsts = follow(Request("random"), 6, annotator="ann")
    labels = labelled(*(offer.position for offer in firsts), annotator="ann")
    assert follow(Request("random"), 6, labels, "bob") == firsts
    assert not set(follow(Request("random", only_new=True), 6, labels, "bob")) & set(firsts)
