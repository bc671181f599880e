"""What stands between a request and the page: the perimeter, the cookie, and the event queue."""
