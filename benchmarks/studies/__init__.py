"""The studies behind the published figures that the report does not give."""
