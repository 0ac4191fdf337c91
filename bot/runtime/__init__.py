"""What any long-running process needs: logs, health checks, retries and signals."""
