"""The ways in: the routes that the page's scripts call, and Gradio's events for programs."""
