"""Compares methods on labelled, scored rows."""
