"""The policy that calls a language model."""
