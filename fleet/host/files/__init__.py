"""The files that fleet manages on a host: what is there, what is wanted, and the way between."""
