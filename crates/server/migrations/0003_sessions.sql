-- A signed-in browser. It lasts only as long as the token that opened it, and is in no backup.
CREATE TABLE sessions (id_hash TEXT PRIMARY KEY, token_hash TEXT NOT NULL, expires BIGINT NOT NULL);
