"""`walkaway nightly`: keeps the history of nights and raises alerts."""
