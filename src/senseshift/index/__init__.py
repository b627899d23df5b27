"""What models count in indexed periods: words, and words in each other's company."""
