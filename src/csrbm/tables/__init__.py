"""The tools for a user's own tables. Training imports none of them."""
