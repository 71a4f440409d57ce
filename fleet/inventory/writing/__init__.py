"""Changes to an inventory that leave the rest of its text as it is."""
