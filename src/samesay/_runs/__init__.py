"""Runs over whole files: streaming, progress, resuming and Ray."""
