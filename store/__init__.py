"""What lemmabot remembers: deliveries, jobs, results, attempts, proofs and model versions."""
