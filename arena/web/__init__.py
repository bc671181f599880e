"""The pages: thin Gradio views over the referee."""
