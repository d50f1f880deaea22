"""`walkaway perceiver`: measures the perceiver against people's labels."""
