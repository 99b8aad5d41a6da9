"""The report's page, and the two targets that use the published runs."""
