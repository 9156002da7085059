"""Explanations in the formats of annotation tools. Each writer takes the records of `explain` and a stream."""
