# senseshift change -m control=planted model.window=2,5,10
_target_: senseshift.change.controls.Planted
words: 100  # that get a second meaning; as many again are targets that do not
rates: [0.1, 0.2, 0.35, 0.5, 0.75]  # shares of a word's later uses that have the second meaning
min_uses: 30  # in the first and the last period, or on each side of the year, for a word to be drawn
year: null  # from which the second meaning holds; null is the last period or, without periods, a random year for each pair
