-- The settings in the request that a whole answer came from, as JSON. Beside the entrant's own, they hold those that
-- were added for its kind of server.
ALTER TABLE answers ADD COLUMN sent TEXT;
