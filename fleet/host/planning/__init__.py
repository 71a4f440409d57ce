"""From facts to a plan, its words and its transaction. Only wanted.py knows the kinds of item."""
