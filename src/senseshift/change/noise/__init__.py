"""Whether a word's contexts differ between periods by more than they differ between documents."""
