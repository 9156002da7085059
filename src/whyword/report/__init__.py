"""Views for people: the terminal and HTML. No torch."""
