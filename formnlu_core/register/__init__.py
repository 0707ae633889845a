"""The share register: who holds what, and since when. Analysts start at `api`."""
