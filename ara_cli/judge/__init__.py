"""The rules alone, as pure functions: criteria, trials and decisions in; a status and its flags out."""
