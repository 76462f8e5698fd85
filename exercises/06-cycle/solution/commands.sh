hooklab cycle 06-cycle --compare --saves 3 --json > 06-cycle/cycle.json
