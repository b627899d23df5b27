"""What counts as one word: a target's forms, the standard spellings, and the forms that were left out."""
