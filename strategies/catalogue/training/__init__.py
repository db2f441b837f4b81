"""What changes a model's weights: initializers, optimizers and their schedules."""
