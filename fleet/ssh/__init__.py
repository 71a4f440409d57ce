"""Open a shell on a host: through Fabric, through OpenSSH, or locally."""
