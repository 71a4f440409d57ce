"""`fleet demo`: the real commands, on throw-away hosts."""
