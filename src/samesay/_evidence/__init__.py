"""Weighs claims against sources: chooses the passages that bear on each, and judges them."""
