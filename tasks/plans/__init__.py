"""Plans: the tools that propose and report, and the run that carries one out."""
