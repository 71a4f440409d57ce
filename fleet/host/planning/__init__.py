"""From facts to a plan, its words and its transaction. Nothing here but the transaction reaches a host."""
