"""Reading a conversation back: pages, briefs, Markdown and HTML."""
