"""A model behind HTTP. docs/serve.md describes the routes and the limits."""
