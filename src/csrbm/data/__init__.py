"""Sources, checksums, readers and the split."""
