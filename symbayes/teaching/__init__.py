"""For teaching: marks claimed answers, and turns one problem into a class set. All solving is done by the API."""
