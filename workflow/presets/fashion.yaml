# The full study's design on Fashion-MNIST. The paper's figures for deep models are for MNIST alone.
run: fashion
targets:
  [claims, controls, mechanism, matched_budget, matched_fig2, fig2, matched_fig3, fig3, dynamics]
data:
  name: fashion-mnist
deep:
  arms: []
