"""The bundled TreeHeap experiments. They need torch, and nothing from the rest of `ara`."""
