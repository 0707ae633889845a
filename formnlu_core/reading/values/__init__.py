"""From the pointer's picks to a notice: reading each value, weighing the evidence, and holding what is doubtful."""
