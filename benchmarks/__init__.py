"""Our taggers beside the best installable taggers of each kind. Run with `make bench`."""
