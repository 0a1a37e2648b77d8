import { readFileSync } from 'node:fs'
import Papa from 'papaparse'
import { expect, test } from './support/test'

// What a caller wrote, and what the file must hold for Excel to show that and compute nothing.
const cells = {
  '=1+1': "'=1+1",
  '+SUM(A1)': "'+SUM(A1)",
  '-2+3': "'-2+3\t",
  '@SUM(A1)': "'@SUM(A1)",
  ' =1+1': "' =1+1",
  '＝1+1': "'＝1+1",
  'a;=1+1': "a;'=1+1",
  '133590712320004096': '133590712320004096\t',
  '007': '007\t',
  '订单 "甲", 乙': '订单 "甲", 乙',
}

test('an export holds every page of the filtered list, as Excel reads it', async ({ page, hub }) => {
  const stations = Array.from({ length: 230 }, (_, i) => `s${i}`)
  const send = (more: object) =>
    hub.call('POST /v1/notifications', { to: { stations: ['s'] }, title: 't', topic: 'wanted', ...more })
  for (const business_key of Object.keys(cells)) await send({ business_key })
  const { id } = await send({ to: { stations } })
  await send({ topic: 'other' })
  await send({ to: { recipients: ['reached'] } })

  async function exported(path: string) {
    await hub.signIn(page, 'viewer', path)
    const [file] = await Promise.all([page.waitForEvent('download'), page.getByRole('button', { name: 'Export CSV' }).click()])
    const bytes = readFileSync(await file.path())
    const { data, errors } = Papa.parse<Record<string, string>>(bytes.toString(), { header: true, skipEmptyLines: true })
    expect(errors).toEqual([])
    return { name: file.suggestedFilename(), bytes, rows: data }
  }

  const { name, bytes, rows } = await exported('/failures?topic=wanted')
  expect(name).toMatch(/^failures-\d{14}\.csv$/)
  expect([...bytes.subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf])
  expect(bytes.toString()).not.toMatch(/(?<!\r)\n/)
  expect(rows.map((row) => row['Order number']).filter(Boolean)).toEqual(Object.values(cells).reverse())
  expect(rows.flatMap((row) => (row['Notification ID'] === id + '\t' ? row.Station : [])).sort()).toEqual(stations.sort())
  expect(rows).toHaveLength(stations.length + Object.keys(cells).length)
  expect(rows[0]).toMatchObject({
    Time: expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/),
    Status: 'Skipped',
    Reason: 'The station has no active main account.',
  })

  // Only free text may hold tabs and line breaks.
  for (const reason of ['\t=1+1', 'two\n=1+1 "lines"']) await hub.call('POST /v1/replays', { filter: { topic: 'other' }, reason })
  expect((await exported('/replays')).rows.map((row) => row.Reason)).toEqual([`two\n'=1+1 "lines"`, "'\t=1+1"])
})
