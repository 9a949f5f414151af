"""What an import does with the stories that it has read: ids, corrections, missing labels and the tally."""
