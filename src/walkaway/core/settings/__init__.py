"""The sections of `walkaway.toml`, and the reader of that file."""
