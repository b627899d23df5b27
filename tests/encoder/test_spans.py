import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseshift.data.spans import Span
from senseshift.data.types import Usage
from senseshift.encoder.inputs import Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.spans import tokenise

# Mixed scripts, half-width kana with separate voicing marks, forms that NFKC lengthens, combining marks and a NUL.
PIECES = ["心", "人", "の", "が", "こころ", "ｶﾞﾗｽ", "ﾊﾟﾝ", "㍿", "㌔", "ＡＢ", "ab", "é", "q\u0301", "か\u3099", "①", "…"]
PIECES += [" ", "\u3000", "。", "、", "\0", "𠮷", "κόσ", "[SEP]"]
CONTEXT = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
TARGETS = st.sampled_from(["心", "人", "ｶﾞﾗｽ"])


@pytest.fixture(scope="module", params=["ipadic", "unidic_lite", "character", "fast"])
def encoder(request, tmp_path_factory):
    """Every character is a token, so a target's tokens spell it exactly."""
    from transformers import BertConfig, BertJapaneseTokenizer, BertTokenizer

    folder = tmp_path_factory.mktemp("japanese")
    letters = sorted({*"".join(PIECES), *unicodedata.normalize("NFKC", "".join(PIECES))} - set(" \u3000\0"))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    if request.param == "fast":
        tokenizer = BertTokenizer(vocab={token: n for n, token in enumerate(vocabulary)}, do_lower_case=False)
    else:
        by_character = request.param == "character"
        tokenizer = BertJapaneseTokenizer(
            str(folder / "vocab.txt"),
            word_tokenizer_type="mecab",
            subword_tokenizer_type="character" if by_character else "wordpiece",
            mecab_kwargs={"mecab_dic": "ipadic" if by_character else request.param},
        )
    tokenizer.save_pretrained(folder)
    BertConfig(vocab_size=len(vocabulary)).save_pretrained(folder)
    return Encoder(str(folder))


@pytest.fixture(scope="module")
def tokenizer(encoder):
    return encoder.tokenizer()


def spelled(tokenizer, ids):
    return unicodedata.normalize(
        "NFKC", "".join(t.removeprefix("##") for t in tokenizer.convert_ids_to_tokens(list(ids)))
    )


def plain(text):
    return "".join(unicodedata.normalize("NFKC", text).replace("\0", " ").split())


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(left=CONTEXT, target=TARGETS, right=CONTEXT)
def test_the_tokens_before_and_in_the_span_spell_the_text(tokenizer, left, target, right):
    text, start, end = Span.between(left, target, right)
    tokens = tokenise(tokenizer, text, start, end)
    assert spelled(tokenizer, tokens.ids[tokens.first : tokens.last]) == plain(target)
    # This tells a repeated target from its twin.
    assert spelled(tokenizer, tokens.ids[: tokens.first]).count(plain(target)) == plain(left).count(plain(target))
    assert tokenizer.sep_token_id not in tokens.ids


def test_the_ids_are_the_tokenizers_own(tokenizer):
    text = "人のこころが㍿のｶﾞﾗｽ。"
    assert tokenise(tokenizer, text, 0, 1).ids == tokenizer(text, add_special_tokens=False)["input_ids"]


def test_a_long_sentence_keeps_a_window_or_is_cut(encoder, tokenizer, workspace):
    usages = [
        Usage(str(at), "心", "人、" * at + "心" + "、人" * (400 - at), 2 * at, 2 * at + 1) for at in (0, 254, 255, 400)
    ]
    windows, cuts = (
        Tokenising(encoder, 512, False, rule).apply(usages, workspace.cache).inputs for rule in ("window", "cut")
    )
    assert [use is None for use in cuts] == [False, False, True, True]
    for use in (*windows, *cuts[:2]):
        assert spelled(tokenizer, use.ids[use.first : use.last]) == "心"
        assert (len(use.ids), use.ids[0], use.ids[-1]) == (512, tokenizer.cls_token_id, tokenizer.sep_token_id)
    assert windows[1].first == 255


def test_folding_saves_a_target_and_logs_both_rates(tiny_bert, workspace):
    usages = [Usage("1", "κόσμος", "ﬁle ὁ κὸσμος ἐν", 6, 12)]
    encoder = Encoder(tiny_bert)
    folded, untouched = (Tokenising(encoder, 64, fold).apply(usages, workspace.cache) for fold in (True, False))
    (use,) = folded.inputs
    assert spelled(encoder.tokenizer(), use.ids[use.first : use.last]) == "κοσμος"
    assert (folded.rates["target_unk_rate"], folded.rates["target_unk_rate_unfolded"]) == (0, 1)
    assert (untouched.rates["unk_rate"], untouched.rates["target_unk_rate"]) == (1, 1)


def test_markers_surround_the_target_and_the_whole_input_is_pooled(tiny_bert, workspace):
    encoder = Encoder(tiny_bert)
    tokenising = Tokenising(encoder, 64, False, markers=("<t>", "</t>"))
    (use,) = tokenising.apply([Usage("1", "bank", "fish bank cow", 5, 9)], workspace.cache).inputs
    assert spelled(encoder.tokenizer(), use.ids[use.first : use.last]) == "[CLS]fish<t>bank</t>cow[SEP]"
