"""The true distance between two laws."""
