"""Great Expectations suites, one for each step."""
