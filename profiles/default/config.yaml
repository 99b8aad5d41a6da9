# Applies to every run, and overrides --profile: so no executor and no resources here.
rerun-incomplete: true
# Snakemake's lock outlives a killed run. The workflow takes one that does not.
nolock: true
# The optimising scheduler starts a solver for each job, and gains nothing on one-thread jobs.
scheduler: greedy
