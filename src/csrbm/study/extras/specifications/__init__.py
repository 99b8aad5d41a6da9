"""Every formula, under the choices that the paper leaves open."""
