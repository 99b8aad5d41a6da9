# Applies to every run, and overrides --profile: so no executor and no resources here.
rerun-incomplete: true
# Snakemake's lock outlives a killed run. The workflow takes one that does not.
nolock: true
# A copy of a run's folder has new dates, so Snakemake must compare even the data by its content.
max-checksum-file-size: 4GB
# The optimising scheduler starts a solver for each job, and gains nothing on one-thread jobs.
scheduler: greedy
# A rule's `run` block only hands its job to another process, so it needs none of its own.
force-use-threads: true
# Snakemake's own rate, over a longer span. Each finished job leaves a timer that wakes the scheduler
# once a span, and at the default of a second a few hundred of them take much of a core.
max-jobs-per-timespan: 3000/30s
