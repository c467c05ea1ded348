"""The project as a whole: its files, their imports of each other, and working on each apart."""
