"""Level 3: loop invariants, for tail recursion, folds and `for` loops."""
