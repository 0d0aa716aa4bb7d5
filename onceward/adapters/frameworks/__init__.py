"""Other frameworks' agents. Each framework is imported only when one of its agents is adopted."""
