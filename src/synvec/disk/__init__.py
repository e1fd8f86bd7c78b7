"""Reading and writing files: users' text, atomic writes, and the store of prepared data."""
