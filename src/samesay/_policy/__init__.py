"""Turns risks into decisions: answer, abstain, trim, or stop sampling."""

from samesay._policy.policy import Policy

__all__ = ["Policy"]
