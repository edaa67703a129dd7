"""The tables of the GAUSS and CSS papers: `python -m benchmarks.papers`."""
