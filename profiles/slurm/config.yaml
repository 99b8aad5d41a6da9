# snakemake --profile profiles/slurm. See docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 2
# A retry asks for more memory and time, and carries on from the job's checkpoint.
retries: 2
latency-wait: 60
# squeue works on every site; sacct needs accounting.
slurm-status-command: squeue
