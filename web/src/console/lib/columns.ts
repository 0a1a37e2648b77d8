/** Column is one column of a ListView, and of its export. A slot with its key replaces how a cell is shown. */
export interface Column<T> {
  key: string
  label: string
  /** A column with neither value nor time, such as one of buttons, is not exported. */
  value?: (row: T) => string | number | null | undefined
  time?: (row: T) => string | null | undefined
  /** Exported, but not shown. */
  exportOnly?: boolean
  /** id is in a fixed-width font, number and actions stand to the right, and wide takes the room that is left. */
  kind?: 'id' | 'number' | 'actions' | 'wide'
}
