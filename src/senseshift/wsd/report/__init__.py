"""The page, figure, tables and model card that a WSD run writes."""
