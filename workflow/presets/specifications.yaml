# Every formula under the choices that the paper leaves open. It uses the validation rows of MNIST
# and Fashion-MNIST.
run: specifications
targets: [specifications]
data:
  evaluate_on: validation
specifications:
  also_on: [fashion-mnist]
