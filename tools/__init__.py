"""Commands that maintain the book. They are not installed with the package."""
