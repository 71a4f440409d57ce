"""One host: observe it, plan, apply, check."""
