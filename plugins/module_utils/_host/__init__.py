"""Small facts about a host that both the node and the controller need."""
