"""Answers against their documents: quality, the fit of the weights, and speed."""
