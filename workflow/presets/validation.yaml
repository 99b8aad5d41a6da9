# Both trials without MNIST's test rows: where criteria and settings can be tried out.
run: validation
targets:
  - claims
  - controls
  - mechanism
  - matched_budget
  - matched_fig2
  - fig2
  - matched_fig3
  - fig3
  - matched_table1
  - table1
  - matched_table2
  - table2
  - dynamics
seeds: [0, 1, 2]
data:
  evaluate_on: validation
sweep:
  hidden_units: [16, 100]
deep:
  arms:
    - { method: plain }
    - { method: squared_error }
    - { method: competitive }
