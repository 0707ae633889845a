"""The later sections and the annexures: trades, interests, associates and addresses."""
