"""Tables as files, and self-contained pages: what `compare` and the study both give readers."""
