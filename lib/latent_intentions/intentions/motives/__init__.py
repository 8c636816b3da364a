"""HIQL with named motives: keep, match and give, the same in every lab."""
