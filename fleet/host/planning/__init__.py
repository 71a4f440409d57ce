"""From facts to a plan, its words and its transaction. All of it is blind to the kinds of item."""
