"""How the crawler keeps to a site's rules: robots.txt, delays and retries."""
