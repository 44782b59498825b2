"""The number systems that one formula can be evaluated in."""
