"""`fleet design`: the server behind the page in page/."""
