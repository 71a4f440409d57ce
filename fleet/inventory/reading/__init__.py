"""The TOML's tables: what each key accepts, and which table's value a host gets."""
