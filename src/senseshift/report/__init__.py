"""What the reports of all tasks share: tables on disk, pages, figures, and the comparison of runs."""
