"""What the two Gradio apps have in common."""
