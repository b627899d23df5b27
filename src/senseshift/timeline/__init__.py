"""Each sense's share of a word's uses through time."""
