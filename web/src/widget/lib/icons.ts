const tray = 'M3 4h18v4H3zM5 8v12h14V8'
const clock = 'M12 3a9 9 0 1 0 .01 0'

/** icons are strokes on a 24 by 24 grid. Those named after a view stand for it. */
export const icons = {
  bell: 'M6 9a6 6 0 0 1 12 0c0 6 2 8 2 8H4s2-2 2-8M10 20.5a2.5 2.5 0 0 0 4 0',
  all: 'M3 13l3-8h12l3 8v6H3zh5l2 3h4l2-3h5',
  unread: 'M3 5h18v14H3zm0 2l9 6 9-6',
  snoozed: `${clock}M12 7v5l3 2`,
  archived: `${tray}M10 12h4`,
  sent: 'M21 3l-7 18-4-7-7-4zL10 14',
  compose: 'M11 4H4v16h16v-7M18 3l3 3-8 8-4 1 1-4z',
  preferences: 'M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 .01 0M9 15a2 2 0 1 0 .01 0',
  unarchive: `${tray}M12 17v-5m-2 2l2-2 2 2`,
  check: 'M5 13l4 4L19 7',
  readAll: 'M2 13l4 4L16 7m-4 9l1 1L23 7',
  delete: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13',
  search: 'M11 4a7 7 0 1 0 .01 0M16 16l5 5',
  pin: 'M8 3h8M9 3v7l-3 5h12l-3-5V3M12 15v6',
  lock: 'M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4',
  alert: `${clock}M12 8v5m0 3v.01`,
  undo: 'M9 14L4 9l5-5M4 9h10a5 5 0 0 1 0 11h-3',
  back: 'M15 5l-7 7 7 7',
  down: 'M7 10l5 5 5-5',
  link: 'M7 17L17 7M8 7h9v9',
  close: 'M6 6l12 12M18 6L6 18',
}

export type IconName = keyof typeof icons
