"""Each known cause of a blank or wrong line. A check returns its findings, and changes nothing."""
