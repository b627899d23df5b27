"""How the WSD models are fitted."""
