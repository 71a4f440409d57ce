"""The git checkout that holds the inventory."""
