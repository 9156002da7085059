"""The caller's rows and labels, checked once, for files and for `fit` alike."""
