"""What fleet remembers on a host."""
