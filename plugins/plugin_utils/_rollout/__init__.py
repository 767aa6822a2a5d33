"""The rollout, on the controller: what each host's switch is, and in which order the hosts go."""
