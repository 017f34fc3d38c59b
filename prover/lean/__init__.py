"""Running Lean: toolchains, the sandbox, and the bridge."""
