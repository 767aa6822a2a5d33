"""Where images come from: hosts.toml, registries.conf and image names."""
