"""All the SQL. Functions take a connection from `Database.reading` or `Database.writing`."""
