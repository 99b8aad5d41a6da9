"""The race on a user's data. A package named `compare` would hide the function of that name."""
