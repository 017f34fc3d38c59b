"""Timings, taken side by side. `python -m benchmarks.speed` runs them all."""
