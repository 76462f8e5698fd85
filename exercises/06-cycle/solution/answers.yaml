speedup: 2
