"""What a reader needs to judge a word's change: its counts, its neighbours, its context words and some sentences."""
