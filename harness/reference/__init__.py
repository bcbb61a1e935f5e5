"""The systems on trial and their rivals, usable as a plain library."""
