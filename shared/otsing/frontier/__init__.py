"""What to fetch next: the rows of URLs and hosts, and the rules that move them."""
