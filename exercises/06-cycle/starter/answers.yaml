# "From save to decision, hooklab is at least this many times faster than
# restarting the server with tsx watch." A number, 2 or more.
speedup:
