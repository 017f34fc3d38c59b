"""Lean files in, verdicts out."""
