"""Pictures of results, sheets and 集字."""
