"""From the TOML file to frozen, validated hosts."""
