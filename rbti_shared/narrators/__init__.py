"""The two narrators: a language model, and written scenes."""
