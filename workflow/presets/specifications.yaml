# The three formulas that fit the paper's words, under the choices that it leaves open. It uses the
# validation rows of MNIST and Fashion-MNIST.
run: specifications
targets: [specifications]
data:
  evaluate_on: validation
specifications:
  also_on: [fashion-mnist]
