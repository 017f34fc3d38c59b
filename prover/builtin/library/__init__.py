"""What the policy knows of Lean's library, and how it picks the part that a goal needs."""
