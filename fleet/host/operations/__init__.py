"""What each command does on one host. Only these functions add to its outcome."""
