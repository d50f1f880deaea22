"""`walkaway init`: looks at the files and drafts settings for them."""
