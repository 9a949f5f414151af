"""Single stories, as sites and downloaders write them."""
