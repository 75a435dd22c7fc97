"""Running the site: the web server, the processes of `serve`, throttles and monitoring."""
