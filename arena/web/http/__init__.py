"""What stands between a request and the page: the perimeter, and who is asking."""
