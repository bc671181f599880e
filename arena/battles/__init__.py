"""The rules of a battle, and the services that carry out a volunteer's requests."""
