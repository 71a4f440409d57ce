"""What the templates are rendered with."""
