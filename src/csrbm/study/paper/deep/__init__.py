"""Tables 1 and 2: pretrained and fine-tuned deep models."""
