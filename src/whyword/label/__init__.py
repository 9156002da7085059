"""The labelling page: a server that answers at once, and two processes that train behind it."""
