"""Claims across commits: comparison, bisection, asv export and change points."""
