"""The transport for all that Fabric cannot do: the ssh program."""
