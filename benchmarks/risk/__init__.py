"""Fits the risk weights (`fit`) and measures them on files that they have not seen (`quality`)."""
