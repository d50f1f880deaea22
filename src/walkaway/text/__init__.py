"""Words, amounts, masking, the encoder and the text model."""
