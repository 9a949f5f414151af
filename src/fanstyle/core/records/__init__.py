"""The records that stages hand to each other, and the rules of identity that they share."""
