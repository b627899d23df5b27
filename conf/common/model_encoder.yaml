# Keys of every WSD model with a transformer.
encoder: FacebookAI/xlm-roberta-base  # a Hugging Face name, a folder, or run:NAME
max_length: 256  # tokens
long_sentences: window  # around the target; cut keeps the start, and drops the example if its target is lost
fold_unknown: true  # replace characters that the tokenizer does not know
