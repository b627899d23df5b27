# A key that all datasets of running text have.
spelling: null  # a table of spellings that count as other words, such as a run's spellings.tsv once you have checked it
