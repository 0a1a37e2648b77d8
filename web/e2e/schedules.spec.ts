import { choose, confirm, expect, expectAccessible, hostile, test } from './support/test'

const own = '?application=notifyhub-console'
const notification = { to: { recipients: ['1'] }, title: hostile }

test('a schedule is created, paused and run, and its name is not taken twice', async ({ page, hub }) => {
  const name = 'stock/check #1?'
  const stored = () => hub.call(`GET /v1/schedules/${encodeURIComponent(name)}${own}`)
  async function fillIn(title: string) {
    await page.getByRole('link', { name: 'New schedule' }).click()
    await page.getByLabel('Name', { exact: true }).fill(name)
    await page.getByRole('combobox', { name: 'Recipients' }).fill('1001')
    await page.getByRole('option', { name: 'Use “1001” as the id' }).click()
    await page.getByLabel('Title').fill(title)
  }
  await hub.signIn(page, 'operator', '/schedules')
  await fillIn(hostile)
  await page.getByText('Weekly').click()
  await page.getByRole('group', { name: 'Days of the week' }).getByText('Wed').click()
  await page.getByLabel('Time of day').fill('08:30')
  await expect(page.getByRole('region', { name: 'Next runs' }).getByRole('listitem')).toHaveText(
    Array(5).fill(/^(Mon|Tue|Thu|Fri).*08:30/),
  )
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Save' }).click()
  await page.getByRole('button', { name: 'Pause' }).click()
  await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible()
  const { timezone } = await hub.call('GET /about')
  expect(await stored()).toMatchObject({ cron: '30 8 * * 1,2,4,5', timezone, status: 'paused' })

  await page.getByRole('button', { name: 'Run now' }).click()
  await confirm(page, 'Run now')
  await expect(page.getByRole('row', { name: 'By hand' })).toContainText('Succeeded')
  expect((await hub.call('GET /v1/notifications')).items).toMatchObject([{ title: hostile }])

  await page.getByRole('main').getByRole('link', { name: 'Schedules' }).click()
  await fillIn('Another')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByRole('alert').filter({ hasText: 'That name is taken' })).toBeVisible()
  expect((await stored()).notification.title).toBe(hostile)
})

test('an edit keeps what the form does not show, and every digit', async ({ page, hub }) => {
  const kept = [
    '"recipients":[1234567890123456789]',
    '"ordering_key":9007199254740993',
    '"data":{"order":1234567890123456789,"sum":12.50}',
  ]
  await hub.signIn(page, 'operator')
  const { csrf_token } = await (await page.request.get(`${hub.url}/v1/session`)).json()
  const url = `${hub.url}/v1/schedules/daily`
  await page.request.put(url, {
    headers: { 'X-CSRF-Token': csrf_token },
    data: `{"cron":"0 9 * * 1-5","paused":true,"start_at":"2026-01-01T00:00:30Z","pinned_for":"90m",
      "notification":{"title":"Before","to":{${kept[0]}},${kept[1]},${kept[2]}}}`,
  })
  const before = await (await page.request.get(url)).json()
  await page.goto(`${hub.url}/#/schedules/schedule/daily/edit`)
  await expect(page.getByRole('button', { name: 'Remove 1234567890123456789' })).toBeVisible()
  await page.getByLabel('Title').fill('After')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible()
  const after = await (await page.request.get(url)).text()
  for (const part of kept) expect(after).toContain(part)
  expect(JSON.parse(after)).toEqual({
    ...before,
    notification: { ...before.notification, title: 'After' },
    updated_at: expect.any(String),
  })
})

test('a reminder is created, and another application’s entries can only be stopped', async ({ page, hub }) => {
  const { key } = await hub.call('POST /v1/api-keys', { application: 'crm' })
  await hub.call('PUT /v1/schedules/codes', { cron: '@daily', notification: { ...notification, sensitive: true } }, key)
  await hub.signIn(page, 'operator', '/schedules/new/reminder')
  await page.getByLabel('Name', { exact: true }).fill('renewal')
  await page.getByLabel('Date').fill('2099-03-01')
  await choose(page, 'Repeat', 'Every year')
  await page.getByRole('spinbutton', { name: 'Send ahead by' }).fill('48')
  await page.getByRole('combobox', { name: 'Recipients' }).fill('1001')
  await page.getByRole('option', { name: 'Use “1001” as the id' }).click()
  await page.getByLabel('Title').fill('Renewal is due')
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByRole('heading', { name: 'renewal' })).toBeVisible()
  expect(await hub.call(`GET /v1/reminders/renewal${own}`)).toMatchObject({ date: '2099-03-01', repeat: 'yearly', lead: '48h' })

  await page.goto(`${hub.url}/#/schedules`)
  await expect(page.getByRole('row', { name: 'codes' }).getByRole('button')).toHaveText(['Pause', 'Delete'])
  await page.getByRole('link', { name: 'codes' }).click()
  await expect(page.getByText('It is sensitive, and so not shown.')).toBeVisible()
  await page.getByRole('button', { name: 'Delete' }).click()
  await confirm(page, 'Delete')
  await expect(page.getByText('No schedules yet')).toBeVisible()
  expect((await hub.call('GET /v1/schedules', undefined, key)).items).toEqual([])
})

test('a viewer reads a schedule and changes nothing', async ({ page, hub }) => {
  await hub.call('PUT /v1/schedules/daily', { cron: '0 9 * * *', notification })
  await hub.signIn(page, 'viewer', '/schedules')
  await expect(page.getByRole('row', { name: 'daily' })).toContainText('Every day at 09:00')
  await expect(page.getByRole('link', { name: 'New schedule' })).toHaveCount(0)
  await expectAccessible(page)
  await page.getByRole('link', { name: 'daily' }).click()
  await expect(page.getByText(hostile, { exact: true })).toBeVisible()
  await expect(page.getByRole('button', { name: /Pause|Delete|Edit|Run now/ })).toHaveCount(0)
  await expectAccessible(page)
})
