"""Tables, migrations and all SQL, as functions that take a transaction."""
