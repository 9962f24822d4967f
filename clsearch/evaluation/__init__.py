"""Scores for each job against labelled data, under the field's own names and file formats."""
