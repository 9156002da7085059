"""Putting a model to work: ONNX Runtime, an HTTP server, data sets and clusters."""
