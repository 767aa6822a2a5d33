"""Ignition configs that only the controller writes."""
