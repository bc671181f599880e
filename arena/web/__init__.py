"""The page: Gradio components, and the routes by which its scripts reach the referee."""
