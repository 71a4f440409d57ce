"""Which colour each machine gets, and which colours can be taken for one another."""
