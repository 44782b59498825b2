"""Random vectors: their distances, their Stein operators, and posteriors in several dimensions."""
