"""How well words are predicted, and what they tell."""
