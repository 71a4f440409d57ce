"""The Fabric transport: one process for all hosts, where keywords.py finds that it does what ssh would."""
