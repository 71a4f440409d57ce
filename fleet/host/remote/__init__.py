"""Calls of the shell functions in templates/remote, on a host."""
