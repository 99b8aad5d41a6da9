"""What happens during training, epoch by epoch."""
