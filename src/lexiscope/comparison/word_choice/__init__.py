"""Word choice: the tests of misfit, and the substitutes that the model expects."""
