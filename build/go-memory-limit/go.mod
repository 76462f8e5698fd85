module example.com/go-memory-limit

go 1.22
