"""Reads users' tables, from CSV, TSV, JSON Lines, Parquet or xlsx."""
