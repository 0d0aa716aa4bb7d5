"""The worker process: start-up, leases, sweeping, drain, health and the dev stack."""
