"""One module per command. `cli` imports each only when it runs, so that `--help` is quick."""
