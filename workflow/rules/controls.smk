from csrbm.study.shared.methods import CONTROLS, PAPER_METHODS

# The paper's methods beside the two controls that take the competition out.
for trial in plan.trials:
    plan.add_per_seed_table(
        f"{trial}control_runs",
        plan.each_replicate(
            rules.score.output.scores, trial, [*PAPER_METHODS, *CONTROLS], plan.two_sizes
        ),
    )
