"""A session as Vercel's AI SDK shows it. There is no I/O here."""
