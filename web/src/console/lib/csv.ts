import Papa from 'papaparse'

/** Cell is a spreadsheet's value: text, a number, or a time that it may read as one. */
export type Cell = string | number | { time: string }

function cellText(cell: Cell): string {
  if (typeof cell !== 'string') return typeof cell === 'number' ? String(cell) : cell.time
  // Excel would round a long id, drop leading zeros and take 3-2 for a date. A trailing tab keeps them text.
  const kept = /^[\d\s.,:/%eE+-]+$/.test(cell) ? cell + '\t' : cell
  // It also starts a new cell after a semicolon where that is the list separator, and a new row after a line break in it.
  return kept.replace(/(^|[;\r\n])(?=[\s"]*[=+\-@＝＋－＠])|^(?=[\t\r])/g, "$1'")
}

/** toCSV writes rows so that Excel reads them as UTF-8, and takes no text for a formula. */
export function toCSV(rows: Cell[][]): Blob {
  const text = Papa.unparse(
    rows.map((row) => row.map(cellText)),
    { quotes: true, newline: '\r\n' },
  )
  return new Blob(['\uFEFF', text, '\r\n'], { type: 'text/csv' })
}

export function download(name: string, content: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: name })
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}
