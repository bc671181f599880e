"""The page's tabs, as Gradio components and events."""
