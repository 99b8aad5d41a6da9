"""How steps get run: the config, keys, jobs, resources and provenance."""
