"""Observing a host."""
