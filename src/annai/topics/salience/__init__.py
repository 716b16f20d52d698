"""Salience: the probability that the next utterance refers to a word."""
