"""Plans: proposed, approved by a person, then carried out under a grant."""
