"""Turns the facts of a row into its result. `Checker` is the way in."""
