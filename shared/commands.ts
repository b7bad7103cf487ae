// Every command and its keys. The palette, the shortcuts sheet and the native menu all read this.

/** Where the keys work: `page` is anywhere but in a text field or a dialog. */
export type Scope = 'anywhere' | 'page' | 'table' | 'chart'

export const MENUS = ['File', 'Runs', 'Go', 'Help'] as const

export interface Command {
  label: string
  scope: Scope
  /** In the notation of Electron's accelerators. */
  keys: string[]
  menu?: (typeof MENUS)[number]
}

const command = (label: string, scope: Scope, keys: string[], menu?: Command['menu']): Command => ({
  label,
  scope,
  keys,
  menu,
})

export const COMMANDS = {
  palette: command('Search runs and commands', 'anywhere', ['CmdOrCtrl+K'], 'Go'),
  startRun: command('Start a command…', 'page', ['N'], 'File'),
  submit: command('Submit a job to Slurm…', 'page', [], 'File'),
  openFiles: command('Open a log or folder…', 'anywhere', ['CmdOrCtrl+O'], 'File'),
  export: command('Export…', 'page', ['X'], 'File'),
  share: command('Share as a web page…', 'page', [], 'File'),
  installCommand: command('Put the stepwatch command on the PATH', 'page', [], 'File'),
  allRuns: command('All runs', 'page', ['1'], 'Go'),
  comparison: command('Compare', 'page', ['2'], 'Go'),
  hosts: command('Hosts', 'page', ['3'], 'Go'),
  jobs: command('Jobs', 'page', ['4'], 'Go'),
  alerts: command('Alerts', 'page', ['5'], 'Go'),
  trash: command('Trash', 'page', [], 'Go'),
  settings: command('Settings', 'anywhere', ['CmdOrCtrl+,'], 'Go'),
  back: command('Back', 'page', ['Alt+Left', 'CmdOrCtrl+['], 'Go'),
  forward: command('Forward', 'page', ['Alt+Right', 'CmdOrCtrl+]'], 'Go'),
  filter: command('Filter runs', 'page', ['/'], 'Runs'),
  compare: command('Compare the selected runs', 'page', ['C'], 'Runs'),
  runAgain: command('Run again…', 'page', [], 'Runs'),
  resume: command('Resume…', 'page', [], 'Runs'),
  stop: command('Stop the run…', 'page', [], 'Runs'),
  edit: command('Rename, tag or annotate…', 'page', ['E', 'F2'], 'Runs'),
  archive: command('Archive or bring back', 'page', ['A'], 'Runs'),
  join: command('Join as attempts', 'page', ['J'], 'Runs'),
  delete: command('Delete', 'page', ['Delete', 'CmdOrCtrl+Backspace'], 'Runs'),
  undo: command('Undo the last change', 'page', ['CmdOrCtrl+Z'], 'Runs'),
  redo: command('Redo', 'page', ['CmdOrCtrl+Shift+Z', 'CmdOrCtrl+Y'], 'Runs'),
  shortcuts: command('Keyboard shortcuts', 'page', ['?'], 'Help'),

  nextRow: command('Next run', 'table', ['Down']),
  previousRow: command('Previous run', 'table', ['Up']),
  nextPage: command('A page down', 'table', ['PageDown']),
  previousPage: command('A page up', 'table', ['PageUp']),
  firstRow: command('First run', 'table', ['Home']),
  lastRow: command('Last run', 'table', ['End']),
  toggleRow: command('Select or unselect', 'table', ['Space']),
  extendDown: command('Select downwards', 'table', ['Shift+Down']),
  extendUp: command('Select upwards', 'table', ['Shift+Up']),
  selectAll: command('Select all', 'table', ['CmdOrCtrl+A']),
  selectNone: command('Select none', 'table', ['Escape']),
  openRow: command('Open the run', 'table', ['Enter']),

  cursorLeft: command('Cursor left', 'chart', ['Left']),
  cursorRight: command('Cursor right', 'chart', ['Right']),
  panLeft: command('Pan left', 'chart', ['Shift+Left']),
  panRight: command('Pan right', 'chart', ['Shift+Right']),
  zoomIn: command('Zoom in', 'chart', ['Plus', '=']),
  zoomOut: command('Zoom out', 'chart', ['-']),
  resetZoom: command('Show it all', 'chart', ['0']),
  pickPoint: command('Show the point in the log', 'chart', ['Enter']),
} satisfies Record<string, Command>

export type CommandId = keyof typeof COMMANDS

export const COMMAND_LIST = Object.entries(COMMANDS).map(([id, one]) => ({
  ...one,
  id: id as CommandId,
}))
