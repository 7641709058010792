"""Settings, from flags and config files."""

JUDGES = ("rules", "model", "agent")  # here, since `--help` needs them and must import little
