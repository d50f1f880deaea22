"""Each section is a function from a result to blocks. `report/contents.py` lists them."""
