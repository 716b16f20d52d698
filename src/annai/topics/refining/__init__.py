"""Topics whose stop words and number come from the corpus itself."""
