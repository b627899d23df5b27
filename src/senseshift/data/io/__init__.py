"""Finds, downloads and unpacks files, and reads them as text or XML."""
