# Against a server. `mod.rs` has the form.

- title: a limit is set, and a flag cleared
  type: role
  before: &role { name: <name>, login: true, createDatabase: true, searchPaths: [app, public] }
  edit: { /connectionLimit: 5, /createDatabase: null }
- { title: a schema is searched first, type: role, before: *role, edit: { /searchPaths: [audit, app, public] } }
- title: a password changes
  type: role
  before: { name: <name>, login: true, password: first-password }
  edit: { /password: second-password }
- title: memberships reordered, and one exchanged
  type: role
  before: { name: <name>, roles: [pg_monitor, pg_read_all_data] }
  edit: { /roles: [pg_signal_backend, pg_monitor] }
- { title: made a superuser by hand, type: role, before: *role, drift: { sql: 'ALTER ROLE "<name>" SUPERUSER CONNECTION LIMIT 9' } }

- title: another encoding
  type: database
  before: &database { name: <name>, encoding: UTF8 }
  edit: { /encoding: LATIN1 }
- { title: closed by hand, type: database, before: *database, drift: { sql: 'ALTER DATABASE "<name>" CONNECTION LIMIT 0' } }
- title: a privilege is added
  type: grant
  before: { database: postgres, role: pg_monitor, schema: public, objectType: schema, privileges: [USAGE] }
  edit: { /privileges: [CREATE, USAGE] }
