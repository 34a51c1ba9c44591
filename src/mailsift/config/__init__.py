"""From a TOML file to frozen settings, and the secrets that it names."""
