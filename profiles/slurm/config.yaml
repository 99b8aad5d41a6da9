# snakemake --profile profiles/slurm. See docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 2
# A submission has one core, and runs the jobs of its group one after another.
cores: 1
groups:
  train: models
  score: models
  pretrain: deep
  fine_tune: deep
  follow_inhibition: inhibition
  run_arms: arms
  choose_stand_in: stand_in_choices
  measure_stand_in: stand_ins
  tune_specification: specification_choices
  score_specification: specification_scores
  confirm_specification: specification_confirmations
group-components:
  models: 12
  deep: 2
  inhibition: 18
  arms: 9
  stand_in_choices: 10
  stand_ins: 10
  specification_choices: 8
  specification_scores: 12
  specification_confirmations: 8
# A retry asks for more memory and time, and carries on from the job's checkpoint.
retries: 2
latency-wait: 60
# Under JobRequeue=0, only a job that was submitted with --requeue can go back into the queue.
slurm-requeue: true
# squeue works on every site; sacct needs accounting.
slurm-status-command: squeue
