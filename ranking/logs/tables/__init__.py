"""The one reader of every table that a user gives: a module for each file format, all giving a `Table`."""
