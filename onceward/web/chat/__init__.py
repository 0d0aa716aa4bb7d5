"""Routes that speak the UI message stream of Vercel's AI SDK."""
