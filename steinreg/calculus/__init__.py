"""The Stein calculus of any law in any setting that fits it, on users' own functions."""
