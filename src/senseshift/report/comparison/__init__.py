"""Compares several runs in one table, with their baselines and paired tests."""
