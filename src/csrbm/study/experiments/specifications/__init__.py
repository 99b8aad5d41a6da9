"""Would any other choice do it? Every reading, under the choices that the paper leaves open."""
