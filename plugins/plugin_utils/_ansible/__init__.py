"""The ties to Ansible. No other controller code imports it."""
