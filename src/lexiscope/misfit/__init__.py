"""How badly a word fits its context, and which word a masked language model expects there.

Both follow from the word's last-layer vector, so the encoder does not run again.
"""
