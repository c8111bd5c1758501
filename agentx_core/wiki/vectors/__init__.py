"""The vectors of passages: a cache beside the keyword index."""
