"""The HTTP service: scoring, and a proxy that checks a model's answers. Needs the serve extra."""
