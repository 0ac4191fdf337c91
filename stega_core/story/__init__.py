"""From a model's logits to a story that survives a chat, and from a pasted copy back to choices."""
