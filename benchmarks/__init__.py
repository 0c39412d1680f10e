"""Speed, memory and real-data measurements. `make bench` and `make real` run them."""
