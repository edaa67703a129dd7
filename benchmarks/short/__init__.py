"""Fits and measures the risk of short answers."""
