"""MACT: planner, executor, judge and answerer."""
