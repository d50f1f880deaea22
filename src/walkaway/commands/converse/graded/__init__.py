"""`walkaway simulator converse --tasks`: conversations with tools, graded by the state that they leave."""
