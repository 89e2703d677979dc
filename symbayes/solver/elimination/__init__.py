"""Variable elimination: the route for models whose joint distribution is too large to multiply out."""
