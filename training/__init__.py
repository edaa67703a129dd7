"""Trains the judge that samesay ships. Run it with `make judge`; docs/judge.md describes it."""
