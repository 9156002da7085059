"""Strings to flat arrays of words, and masks back to spans. No torch."""
