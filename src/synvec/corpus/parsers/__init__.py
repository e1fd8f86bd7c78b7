"""Parse raw text into trees. stanza and spaCy are imported only when there is work to do."""
