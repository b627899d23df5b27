# senseshift induce model.encoder=google-bert/bert-base-uncased
_target_: senseshift.induce.model.UseModel
encoder: FacebookAI/xlm-roberta-base  # a Hugging Face name, a folder, or run:NAME
layer: auto  # the top sixth; or a layer, or [8,9,10] to average; -1 is the last
context: 0.7  # the weight of the whole context's vector, where the target's is 1
ignore_form: true  # take each inflection's and spelling's own mean out of the target's vector
ignore_period: true  # take out the way in which all words differ between the periods, which is their style
max_length: 44  # tokens around the target
fold_unknown: true  # replace characters that the tokenizer does not know
markers: null  # around the target, for a word-in-context encoder: see xl_lexeme
