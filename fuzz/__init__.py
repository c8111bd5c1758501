"""Fuzzing the parsers and the HTTP API. See README.md."""
