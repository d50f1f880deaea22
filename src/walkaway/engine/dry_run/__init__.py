"""`--dry-run`: counts the calls that a run would make, and changes nothing."""
