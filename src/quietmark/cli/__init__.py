"""The `quietmark` command. Libraries load only when a command needs them."""
