"""The graphs: wiring only, one file a method."""
