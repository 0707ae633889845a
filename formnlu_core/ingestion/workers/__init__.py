"""Reads documents in processes that can be killed, so that a crash or a hang costs one document."""
