hooklab cycle 06-cycle --compare --saves 2 --json > 06-cycle/cycle.json
