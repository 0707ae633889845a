"""From a file's bytes to its record. `pipeline` is the way through, and each folder is one step of it."""
