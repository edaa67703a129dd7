"""The HTTP service: scoring, and a proxy for chat completions. Needs the serve extra."""
