"""Whether a small model learns to decompose: `python -m benchmarks.learning FOLDER`."""
