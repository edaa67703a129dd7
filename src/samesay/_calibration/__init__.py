"""Fits a policy to scored, labelled rows."""

from samesay._calibration.fit import calibrate

__all__ = ["calibrate"]
