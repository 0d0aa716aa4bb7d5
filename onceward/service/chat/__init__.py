"""One agent's chat in one session, for front ends on Vercel's AI SDK."""
