"""What people bring from other tools: hosts for `fleet init`, and layouts for `fleet import`."""
