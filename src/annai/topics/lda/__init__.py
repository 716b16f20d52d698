"""The one LDA engine. `model` is its face; `sampling` fits, and `inference` places new documents."""
