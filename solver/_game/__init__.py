"""The game itself: geometry, rules, scores, notation and positions."""
