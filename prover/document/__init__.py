"""One file in, its verdicts out: holes, scheduling, splicing and the gate."""
