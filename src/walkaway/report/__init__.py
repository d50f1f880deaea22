"""Turns results into blocks, and draws blocks as HTML, terminal text and Markdown."""
