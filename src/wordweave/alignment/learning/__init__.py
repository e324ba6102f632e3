"""Making heads. Only this part of alignment needs PyTorch."""
