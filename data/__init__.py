"""Datasets of scored positions."""
