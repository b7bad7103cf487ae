/** Applied in order; a catalog's `user_version` says how many it has had. Released ones never change. */
export const MIGRATIONS: string[] = [
  `
  CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
  INSERT INTO counters VALUES ('revision', 0), ('runs', 0), ('leases', 0);

  CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    tags TEXT NOT NULL,
    color INTEGER NOT NULL,
    added_at INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    needs_follower INTEGER NOT NULL,
    status TEXT NOT NULL,
    observation TEXT NOT NULL,
    choices TEXT NOT NULL,
    notes TEXT NOT NULL DEFAULT '',
    archived INTEGER NOT NULL DEFAULT 0,
    standing TEXT NOT NULL DEFAULT 'listed',
    deleted_at INTEGER,
    UNIQUE (host, path)
  );
  CREATE INDEX runs_by_revision ON runs (revision);
  CREATE INDEX runs_to_follow ON runs (id) WHERE needs_follower;

  CREATE TABLE profiles (run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE, profile TEXT NOT NULL);

  CREATE TABLE removed_runs (
    id TEXT NOT NULL,
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (host, path)
  ) WITHOUT ROWID;

  CREATE TABLE leases (
    run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    generation INTEGER NOT NULL,
    holder TEXT NOT NULL,
    renewed_at INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE streams (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    path TEXT NOT NULL,
    format TEXT NOT NULL,
    lane TEXT NOT NULL,
    split TEXT,
    keeps_text INTEGER NOT NULL,
    file TEXT NOT NULL,
    length INTEGER NOT NULL DEFAULT 0,
    rewrites TEXT NOT NULL DEFAULT '[]',
    read_to INTEGER NOT NULL DEFAULT 0,
    digest TEXT NOT NULL,
    reader_version INTEGER NOT NULL DEFAULT 0,
    reader_state TEXT,
    remainder BLOB NOT NULL DEFAULT x'',
    UNIQUE (run_id, path)
  );
  CREATE INDEX streams_by_path ON streams (path);

  CREATE TABLE marks (
    stream_id INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    offset INTEGER NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (stream_id, offset)
  ) WITHOUT ROWID;

  CREATE TABLE series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stream_id INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    attempt INTEGER NOT NULL,
    key TEXT NOT NULL,
    rank INTEGER,
    split TEXT,
    unit TEXT,
    by_epoch INTEGER NOT NULL,
    outline BLOB NOT NULL,
    sealed_outline BLOB NOT NULL,
    provisional BLOB NOT NULL,
    open_chunk BLOB NOT NULL
  );
  CREATE INDEX series_by_stream ON series (stream_id);

  CREATE TABLE chunks (
    id INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    outline BLOB NOT NULL,
    points BLOB NOT NULL
  );
  -- Holds the outlines again, side by side, so that a chart need not visit the points' pages.
  CREATE INDEX chunk_outlines ON chunks (series_id, id, outline);

  CREATE TABLE log_chunks (
    id INTEGER PRIMARY KEY,
    stream_id INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    offset INTEGER NOT NULL,
    start_row INTEGER NOT NULL,
    start_bottom INTEGER NOT NULL,
    end_bottom INTEGER NOT NULL,
    sealed INTEGER NOT NULL,
    text BLOB NOT NULL,
    UNIQUE (stream_id, offset)
  );
  CREATE INDEX log_chunks_by_row ON log_chunks (stream_id, end_bottom, offset, start_bottom);

  CREATE TABLE alert_watches (
    run_id TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    old_until_step REAL,
    is_open INTEGER NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX open_alert_watches ON alert_watches (run_id) WHERE is_open;
  CREATE TABLE alert_claims (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    key TEXT NOT NULL,
    news TEXT,
    was_missed INTEGER NOT NULL,
    claimed_at INTEGER NOT NULL,
    UNIQUE (run_id, key)
  );
  CREATE INDEX untold_news ON alert_claims (was_missed) WHERE news IS NOT NULL;
  CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    alert TEXT NOT NULL,
    is_seen INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE alert_deliveries (
    alert_id INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    webhook TEXT NOT NULL,
    PRIMARY KEY (alert_id, webhook)
  ) WITHOUT ROWID;

  CREATE TABLE watched_folders (host TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (host, path)) WITHOUT ROWID;
  CREATE TABLE hosts (name TEXT PRIMARY KEY, settings TEXT NOT NULL, memory TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE tunnels (
    local_port INTEGER PRIMARY KEY,
    host TEXT NOT NULL REFERENCES hosts ON DELETE CASCADE,
    node TEXT,
    port INTEGER NOT NULL
  );
  CREATE TABLE schedulers (
    name TEXT PRIMARY KEY,
    watched INTEGER NOT NULL DEFAULT 0,
    asked_at INTEGER,
    answered_at INTEGER,
    problem TEXT
  ) WITHOUT ROWID;
  CREATE TABLE jobs (
    scheduler TEXT NOT NULL REFERENCES schedulers ON DELETE CASCADE,
    id TEXT NOT NULL,
    path TEXT NOT NULL,
    job TEXT NOT NULL,
    UNIQUE (scheduler, id)
  );
  CREATE INDEX jobs_by_path ON jobs (scheduler, path);
  CREATE TABLE tracked_jobs (
    scheduler TEXT NOT NULL REFERENCES schedulers ON DELETE CASCADE,
    id TEXT NOT NULL,
    tracking TEXT NOT NULL,
    UNIQUE (scheduler, id)
  );
  CREATE TABLE preferences (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  `,
  `
  -- Set on the series of a stream that is being read again, until they replace the old ones.
  ALTER TABLE series ADD COLUMN is_draft INTEGER NOT NULL DEFAULT 0;
  -- The older points of a series' open chunk. Apart from its row, they are not rewritten with each point.
  CREATE TABLE open_chunks (series_id INTEGER PRIMARY KEY REFERENCES series ON DELETE CASCADE, points BLOB NOT NULL);

  -- A run key beside the path. SQLite cannot alter a constraint, so both tables are made anew.
  CREATE TABLE keyed_runs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    tags TEXT NOT NULL,
    color INTEGER NOT NULL,
    added_at INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    needs_follower INTEGER NOT NULL,
    status TEXT NOT NULL,
    observation TEXT NOT NULL,
    choices TEXT NOT NULL,
    notes TEXT NOT NULL DEFAULT '',
    archived INTEGER NOT NULL DEFAULT 0,
    standing TEXT NOT NULL DEFAULT 'listed',
    deleted_at INTEGER,
    key TEXT NOT NULL DEFAULT '',
    UNIQUE (host, path, key)
  );
  INSERT INTO keyed_runs (rowid, id, name, kind, host, path, tags, color, added_at, revision, needs_follower, status,
    observation, choices, notes, archived, standing, deleted_at)
    SELECT rowid, * FROM runs;
  DROP TABLE runs;
  ALTER TABLE keyed_runs RENAME TO runs;
  CREATE INDEX runs_by_revision ON runs (revision);
  CREATE INDEX runs_to_follow ON runs (id) WHERE needs_follower;

  CREATE TABLE keyed_removed_runs (
    id TEXT NOT NULL,
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    revision INTEGER NOT NULL,
    PRIMARY KEY (host, path, key)
  ) WITHOUT ROWID;
  INSERT INTO keyed_removed_runs SELECT id, host, path, '', revision FROM removed_runs;
  DROP TABLE removed_runs;
  ALTER TABLE keyed_removed_runs RENAME TO removed_runs;
  `,
  `
  -- What a stream has shown of its kinds of line. Apart from its row, it is not rewritten with each commit.
  CREATE TABLE stream_evidence (stream_id INTEGER PRIMARY KEY REFERENCES streams ON DELETE CASCADE, packed BLOB NOT NULL);
  `,
  `
  -- Which part of a file that several runs read is this run's, and how the stream came to the run.
  ALTER TABLE streams ADD COLUMN section TEXT;
  ALTER TABLE streams ADD COLUMN details TEXT NOT NULL DEFAULT '{}';

  -- The user's name for the project beats the one that follows from its folder.
  ALTER TABLE runs ADD COLUMN project TEXT;
  ALTER TABLE runs ADD COLUMN project_folder TEXT;
  UPDATE runs SET project_folder = coalesce(
    nullif(observation ->> '$.launch.cwd', ''),
    (SELECT min(watched.path) FROM watched_folders AS watched
      WHERE watched.host = runs.host AND instr(runs.path || '/', watched.path || '/') = 1),
    CASE kind WHEN 'folder' THEN path WHEN 'file' THEN rtrim(path, replace(replace(path, '/', ''), '\\', '')) END);

  ALTER TABLE runs ADD COLUMN launcher_id TEXT REFERENCES runs ON DELETE SET NULL;
  CREATE INDEX runs_by_launcher ON runs (launcher_id) WHERE launcher_id IS NOT NULL;
  -- Unset for the runs that an earlier catalog held, whose grouping changes only on request.
  ALTER TABLE runs ADD COLUMN may_regroup INTEGER NOT NULL DEFAULT 0;

  CREATE TABLE run_aliases (
    id TEXT PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE
  ) WITHOUT ROWID;
  CREATE TABLE run_documents (
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind TEXT NOT NULL,
    document TEXT NOT NULL,
    UNIQUE (run_id, kind)
  );
  CREATE TABLE output_folders (
    path TEXT NOT NULL,
    run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (path, run_id)
  ) WITHOUT ROWID;
  CREATE INDEX output_folders_by_run ON output_folders (run_id);

  -- A found medium came by its stream's folder, and outlasts a new reading of the stream.
  CREATE TABLE media (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stream_id INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    is_draft INTEGER NOT NULL,
    is_found INTEGER NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    step REAL NOT NULL,
    by_epoch INTEGER NOT NULL,
    time REAL NOT NULL,
    item INTEGER NOT NULL,
    caption TEXT,
    origin TEXT NOT NULL,
    path TEXT,
    bytes INTEGER,
    modified_at REAL,
    hash TEXT,
    state TEXT NOT NULL,
    UNIQUE (stream_id, is_draft, key, kind, step, time, item, origin)
  );
  CREATE INDEX wanted_media ON media (stream_id) WHERE state = 'wanted';
  CREATE INDEX kept_media ON media (hash) WHERE state = 'kept';
  CREATE TABLE media_contents (hash TEXT PRIMARY KEY, type TEXT NOT NULL, bytes BLOB NOT NULL);
  CREATE TRIGGER media_deleted AFTER DELETE ON media WHEN old.state = 'kept' BEGIN
    DELETE FROM media_contents WHERE hash = old.hash
      AND NOT EXISTS (SELECT 1 FROM media WHERE hash = old.hash AND state = 'kept');
  END;
  CREATE TRIGGER media_changed AFTER UPDATE OF state, hash ON media WHEN old.state = 'kept' BEGIN
    DELETE FROM media_contents WHERE hash = old.hash
      AND NOT EXISTS (SELECT 1 FROM media WHERE hash = old.hash AND state = 'kept');
  END;
  `,
  `
  -- How each delivery went. Those of an earlier catalog have no state, and are not tried again.
  ALTER TABLE alert_deliveries ADD COLUMN state TEXT;
  ALTER TABLE alert_deliveries ADD COLUMN origin TEXT;
  ALTER TABLE alert_deliveries ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE alert_deliveries ADD COLUMN due_at INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE alert_deliveries ADD COLUMN held_until INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE alert_deliveries ADD COLUMN done_at INTEGER;
  ALTER TABLE alert_deliveries ADD COLUMN failure TEXT;
  CREATE INDEX waiting_deliveries ON alert_deliveries (webhook, alert_id) WHERE state = 'waiting';

  CREATE TABLE alerting_hosts (host TEXT PRIMARY KEY, silence_seconds INTEGER NOT NULL, problem TEXT) WITHOUT ROWID;
  CREATE TABLE open_submissions (id TEXT PRIMARY KEY, submission TEXT NOT NULL) WITHOUT ROWID;
  `,
]
