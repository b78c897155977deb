"""Classifiers, their training, and the file that a trained model travels in."""
