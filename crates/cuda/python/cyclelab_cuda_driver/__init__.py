"""The Python that the CUDA machine needs. Its programs have none, but a person's own task does."""
