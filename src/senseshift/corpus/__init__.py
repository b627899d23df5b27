"""A corpus once it is read: its documents, its periods and the uses of its words."""
