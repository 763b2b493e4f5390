"""Who may see the dashboard, and what each visitor may do there."""
