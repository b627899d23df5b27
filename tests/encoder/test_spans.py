import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from senseshift.data.labels.spans import Span
from senseshift.data.types import Usage
from senseshift.encoder.inputs import Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.spans import Splitter
from tests import samples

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
    tokens = Splitter(tokenizer).tokenise(text, start, end)
    assert spelled(tokenizer, tokens.ids[tokens.first : tokens.last]) == plain(target)
    # This tells a repeated target from its twin.
    assert spelled(tokenizer, tokens.ids[: tokens.first]).count(plain(target)) == plain(left).count(plain(target))
    assert tokenizer.sep_token_id not in tokens.ids


def test_the_ids_are_the_tokenizers_own(tokenizer):
    text = "人のこころが㍿のｶﾞﾗｽ。"
    assert Splitter(tokenizer).tokenise(text, 0, 1).ids == tokenizer(text, add_special_tokens=False)["input_ids"]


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


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("fish ", " cow", "fish < t > bank < / t > cow"),
        ("a", "s", "a < t > bank < / t > s"),  # tokenised together, these would be "##b ##a ##n ##k ##s"
        ("cow " * 7, " hay", "cow " * 7 + "< t > bank < / t > hay"),
        ("cow " * 8, " hay", "cow " * 4 + "< t > bank < / t > hay"),  # a short side lends the other no room
        ("cow " * 9, " hay" * 9, "cow " * 4 + "< t > bank < / t >" + " hay" * 4),
    ],
)
def test_markers_give_xl_lexemes_input_and_the_whole_of_it_is_pooled(left, right, expected, tiny_bert, workspace):
    encoder, usage = Encoder(tiny_bert), Usage("1", "bank", *Span.between(left, "bank", right))
    (use,) = Tokenising(encoder, 18, False, markers=("<t>", "</t>")).apply([usage], workspace.cache).inputs
    assert " ".join(encoder.tokenizer().convert_ids_to_tokens(use.ids)) == f"[CLS] {expected} [SEP]"
    assert (use.first, use.last) == (0, len(use.ids))


@pytest.mark.parametrize(("named", "used"), [(None, "ipadic"), ({"mecab_dic": "unidic_lite"}, "unidic_lite")])
def test_a_tokenizer_that_names_no_dictionary_gets_the_ipa_one(named, used, tmp_path):
    from transformers import BertJapaneseTokenizer

    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na")
    BertJapaneseTokenizer(tmp_path / "vocab.txt", word_tokenizer_type="mecab", mecab_kwargs=named).save_pretrained(
        tmp_path
    )
    words = {"ipadic": ["心", "について"], "unidic_lite": ["心", "に", "つい", "て"]}[used]
    assert Encoder(str(tmp_path)).tokenizer().word_tokenizer.tokenize("心について") == words


@pytest.mark.parametrize("lower", [True, False])
def test_the_voicing_of_kana_is_kept_or_its_loss_is_noted(lower, tmp_path, workspace):
    from transformers import BertConfig, BertTokenizer

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", '"', "*", *"かきは", "##か", "##き", "##は"]
    BertTokenizer(vocab={token: n for n, token in enumerate(vocabulary)}, do_lower_case=lower).save_pretrained(
        tmp_path / "e"
    )
    BertConfig().save_pretrained(tmp_path / "e")
    usages = [Usage(word, word, word, 0, len(word)) for word in ("かき", "かぎ", "は", "ば", "ぱ")]
    folded, plain = (
        Tokenising(Encoder(str(tmp_path / "e")), 9, fold).apply(usages, workspace.cache) for fold in (True, False)
    )
    assert len(set(folded.inputs)) == 5
    assert folded.rates["unk_rate"] == 0
    assert ("erases the voicing of kana such as ぎ" in plain.notes[0]) == lower


def test_a_tokenizer_that_ships_only_a_sentencepiece_model_loads(tmp_path):
    import sentencepiece
    from transformers import DebertaV2Config

    pieces = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, "pad_piece": "[PAD]", "unk_piece": "[UNK]"}
    pieces |= {"bos_piece": "[CLS]", "eos_piece": "[SEP]", "vocab_size": 40, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=samples.sentences(0), model_prefix=tmp_path / "spm", **pieces
    )
    DebertaV2Config().save_pretrained(tmp_path)
    tokenizer = Encoder(str(tmp_path)).tokenizer()
    tokens = Splitter(tokenizer).tokenise("fish bank cow", 5, 9)
    assert tokenizer.decode(tokens.ids[tokens.first : tokens.last]).strip() == "bank"
