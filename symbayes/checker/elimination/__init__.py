"""The premises of a model that is solved by variable elimination, with a reading of each factor that is their own."""
