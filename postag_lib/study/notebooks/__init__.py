"""Running the study's notebooks. This needs the `study` dependency group, which the library does not."""
