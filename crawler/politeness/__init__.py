"""The one HTTP client, and how it keeps to a server's rules: robots.txt, delays and retries."""
