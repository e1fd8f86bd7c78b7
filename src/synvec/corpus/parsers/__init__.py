"""Raw text to dependency trees. stanza and spaCy are imported only when there is work to do."""
