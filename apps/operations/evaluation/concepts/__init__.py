"""The experiments of Wu et al. on concept distances."""
