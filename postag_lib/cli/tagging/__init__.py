"""`postag tag`: the input is cut into chunks, and each is tagged and formatted on any core."""
