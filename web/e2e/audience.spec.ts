import type { Page } from '@playwright/test'
import { choose, confirm, expect, expectAccessible, exported, hostile, press, test } from './support/test'

const oddId = 'a/b ?c#d%2F+e'
const encoded = encodeURIComponent(oddId)

const field = (page: Page, label: string) => page.getByRole('dialog').getByLabel(label, { exact: true })
const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })
const edit = (page: Page, name: string) => region(page, name).getByRole('button', { name: 'Edit' }).click()

async function submit(page: Page, name = 'Save') {
  await confirm(page, name)
  await expect(page.getByRole('dialog')).toHaveCount(0)
}

test('a recipient with an odd id is created, edited, deactivated and deleted', async ({ page, hub }) => {
  const stored = () => hub.call(`GET /v1/recipients/${encoded}`)
  await hub.call('PUT /v1/recipients/taken', { name: '前台' })
  await hub.signIn(page, 'operator', '/recipients?station=88')
  await press(page, 'New recipient')
  await field(page, 'ID').fill('taken')
  await field(page, 'Name').fill(hostile)
  await field(page, 'Phone').fill('138 0013 8000')
  await field(page, 'Role').press('ArrowDown')
  await page.getByRole('option', { name: 'Member' }).click()
  await confirm(page, 'Add an address')
  await page.keyboard.type('jpush')
  await field(page, 'Address').fill('u1001')
  await field(page, 'Attributes').fill('{"card": 6222021234567890123}')
  await confirm(page, 'Create')
  await expect(page.getByRole('alert')).toContainText('already exists')
  expect(await hub.call('GET /v1/recipients/taken')).toEqual({ id: 'taken', name: '前台', role: 'customer', active: true })
  await expectAccessible(page)

  await field(page, 'ID').fill(oddId)
  await submit(page, 'Create')
  await expect(region(page, 'Profile')).toBeVisible()
  await page.reload()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(hostile)
  const created = await stored()
  expect(created).toMatchObject({
    station: '88',
    role: 'member',
    phone: '+8613800138000',
    addresses: [{ provider: 'jpush', value: 'u1001' }],
  })
  for (const [name, parameter] of [
    ['History', 'q'],
    ['Send a notification', 'recipient'],
  ] as const) {
    const href = await page.getByRole('link', { name }).getAttribute('href')
    expect(new URLSearchParams(href?.slice(href.indexOf('?'))).get(parameter)).toBe(oddId)
  }
  await expectAccessible(page)

  // The page has not seen this change, and must not undo it.
  await edit(page, 'Profile')
  await hub.call(
    `PUT /v1/recipients/${encoded}`,
    JSON.stringify({ ...created, email: 'desk@example.com', attributes: 0 }).replace(
      '"attributes":0',
      '"attributes":{"card":6222021234567890124}',
    ),
  )
  await field(page, 'Name').fill('客户 0412')
  await field(page, 'Phone').clear()
  await submit(page)
  await expect(region(page, 'Profile').locator('pre')).toHaveText('{ "card": 6222021234567890124 }')

  await press(page, 'Deactivate')
  await submit(page, 'Deactivate')
  await expect(page.getByText('While deactivated')).toBeVisible()
  expect(await stored()).toEqual({ ...created, name: '客户 0412', phone: undefined, email: 'desk@example.com', active: false })
  await page.reload()
  await expect(region(page, 'Profile').locator('pre')).toHaveText('{ "card": 6222021234567890124 }')
  await press(page, 'Reactivate')
  await expect.poll(stored).toMatchObject({ active: true })

  await press(page, 'Delete')
  await submit(page, 'Delete')
  await expect(page.getByText('The directory has no profile')).toBeVisible()
  expect((await hub.call('GET /v1/recipients')).items).toHaveLength(1)
})

test('an id without a profile has preferences and an unread count', async ({ page, hub }) => {
  await hub.call('PUT /v1/topics/security', { mandatory: true })
  await hub.call('PUT /v1/topics/promo', { name: 'Offers' })
  await hub.call('POST /v1/notifications', { to: { recipients: [oddId] }, title: 'PO-7' })
  await hub.signIn(page, 'operator', '/recipients')
  await page.getByLabel('Name, ID, phone or e-mail').fill(oddId)
  await page.getByRole('link', { name: /without a profile/ }).click()
  await press(page, 'Recount unread')
  await expect(page.getByText('1 unread. The count was right.')).toBeVisible()

  await edit(page, 'Preferences')
  await confirm(page, 'Add a mute')
  await choose(page, 'Channel', 'All personal channels')
  await field(page, 'Topic').fill('security')
  await confirm(page, 'Add a mute')
  await field(page, 'Topic').last().fill('promo')
  await page.getByText('Their own quiet hours').click()
  await field(page, 'From').fill('21:30')
  await confirm(page, 'Save')
  await expect(page.getByRole('alert')).toContainText('mandatory')
  await expectAccessible(page)
  await page.getByRole('group', { name: 'Muted 1' }).getByRole('button', { name: 'Remove' }).click()
  await submit(page)
  await expect(region(page, 'Preferences')).toContainText('Offers · SMS')
  expect(await hub.call(`GET /v1/recipients/${encoded}/preferences`)).toEqual({
    muted: [{ channel: 'sms', topic: 'promo' }],
    quiet_hours: { from: '21:30', to: '08:00' },
  })
})

test('stations and topics are created and changed, and never replaced by a new one', async ({ page, hub }) => {
  await hub.call(`PUT /v1/stations/${encoded}`, '{"name": "城东店", "attributes": {"account": 9007199254740993123}}')
  await hub.call('PUT /v1/recipients/desk', { station: oddId, role: 'member' })
  await hub.call('PUT /v1/recipients/other', {})
  await hub.signIn(page, 'operator', '/stations')
  await press(page, 'New station')
  await field(page, 'ID').fill(oddId)
  await confirm(page, 'Create')
  await expect(page.getByRole('alert')).toContainText('already exists')
  await field(page, 'ID').fill('99')
  await submit(page, 'Create')
  await expect(page.locator('tbody tr')).toHaveCount(2)
  await page.getByLabel('Name or ID').fill('城东')
  await expect(page.locator('tbody tr')).toHaveCount(1)
  await press(page, 'Edit')
  await field(page, 'Name').fill(`城东 ${hostile}`)
  await field(page, 'Attributes').fill((await field(page, 'Attributes').inputValue()).replace('{', '{"region": "east",'))
  await submit(page)
  await expect(page.locator('tbody')).toContainText(hostile)
  expect(await exported(page)).toContain('{""region"":""east"",""account"":9007199254740993123}')
  await expectAccessible(page)
  await page.getByRole('link', { name: 'Accounts' }).click()
  await expect(region(page, 'Recipients').getByRole('link')).toHaveText(['desk'])

  await page.getByRole('link', { name: 'Topics' }).click()
  await press(page, 'New topic')
  await field(page, 'Key').fill(oddId)
  await field(page, 'Description').fill(hostile)
  await page.getByText('Mandatory', { exact: true }).click()
  await choose(page, 'Identical messages', 'Always send them')
  await submit(page, 'Create')
  const topic = { key: oddId, description: hostile, mandatory: true, repeat_window: '0s' }
  expect(await hub.call(`GET /v1/topics/${encoded}`)).toEqual(topic)
  await press(page, 'Edit')
  await choose(page, 'Identical messages', 'Skip them for a time of its own')
  await page.getByRole('spinbutton', { name: 'Skip for' }).fill('90')
  await submit(page)
  await expect(page.locator('tbody')).toContainText('Skipped for 90 minutes')
  expect(await hub.call(`GET /v1/topics/${encoded}`)).toEqual({ ...topic, repeat_window: '1h30m' })
  await press(page, 'Delete')
  await submit(page, 'Delete')
  await expect(page.getByText('No topics yet')).toBeVisible()
})

test('each rule is edited by itself, and refused addresses are explained', async ({ page, hub }) => {
  await hub.signIn(page, 'operator', '/rules')
  await edit(page, 'Quiet hours')
  await hub.call('PUT /v1/rules', {
    caps: [
      { limit: 9, per: '1h' },
      { topic: 'promo', limit: 1, per: '168h' },
    ],
  })
  await page.getByText('Hold messages during quiet hours').click()
  await field(page, 'Time zone').fill('Asia/Urumqi')
  await submit(page)
  await expect(region(page, 'Frequency caps')).toContainText('At most 1 in 7 days')
  await edit(page, 'Frequency caps')
  await page.getByRole('button', { name: 'Remove' }).first().click()
  await confirm(page, 'Add a cap')
  await field(page, 'At most (messages)').last().fill('5')
  await expectAccessible(page)
  await submit(page)
  await edit(page, 'Identical messages')
  await page.getByText('Skip identical messages').click()
  await submit(page)
  expect(await hub.call('GET /v1/rules')).toEqual({
    quiet_hours: { from: '22:00', to: '08:00', timezone: 'Asia/Urumqi' },
    caps: [
      { topic: 'promo', limit: 1, per: '168h' },
      { channel: 'sms', limit: 5, per: '24h' },
    ],
    repeat_window: '10m',
  })

  const listed = async () => (await hub.call('GET /v1/suppressions')).items.map((entry: any) => entry.address).sort()
  await page.getByRole('tab', { name: 'Suppression list' }).click()
  await press(page, 'Add addresses')
  await field(page, 'Addresses').fill(`138 0013 8000\n\n${hostile}\n13900139000\n1.37E+10`)
  await confirm(page, 'Add')
  await expect(page.getByRole('dialog').getByRole('listitem')).toContainText([
    `${hostile} – Not a phone number`,
    '1.37E+10 – Not a phone',
  ])
  await expect(field(page, 'Addresses')).toHaveValue(`${hostile}\n1.37E+10`)
  await field(page, 'Addresses').fill('13700137000')
  await submit(page, 'Add')
  expect(await listed()).toEqual(['+8613700137000', '+8613800138000', '+8613900139000'])

  await page.getByLabel('Whole address').fill('+86 139-0013-9000')
  await expect(page.locator('tbody tr')).toHaveCount(1)
  await page.reload()
  await press(page, 'Remove')
  await submit(page, 'Remove')
  await press(page, 'Remove several')
  await field(page, 'Addresses').fill('13900139000\n13700137000')
  await confirm(page, 'Remove')
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText(['13900139000 – Not on this channel’s list'])
  expect(await listed()).toEqual(['+8613800138000'])
})

test('a viewer sees no whole phone number, and is offered no change', async ({ page, hub }) => {
  const phone = '13800138000'
  await hub.call('PUT /v1/recipients/desk', {
    name: `前台 ${phone}`,
    phone,
    attributes: { backup: Number(phone) },
    addresses: [{ provider: 'sms', value: '021 0013 8000' }],
  })
  await hub.call(`PUT /v1/recipients/${phone}`, {})
  await hub.call('PUT /v1/stations/88', { attributes: { tel: '021-00138000' } })
  await hub.call('PUT /v1/topics/help', { description: `Call ${phone}` })
  await hub.call('PUT /v1/rules', { caps: [{ topic: phone, limit: 1, per: '1h' }] })
  await hub.call('POST /v1/suppressions', { items: [{ channel: 'sms', address: phone, reason: `${phone} replied TD` }] })
  await page.setViewportSize({ width: 390, height: 800 })

  const main = page.getByRole('main')
  for (const path of ['/recipients', '/recipients/desk', '/stations', '/topics', '/rules', '/rules?tab=suppressions']) {
    await hub.signIn(page, 'viewer', path)
    await expect(main).toContainText('****8000')
    await expect(main.getByLabel('Loading')).toHaveCount(0)
    const isList = !['/recipients/desk', '/rules'].includes(path)
    await expect(main.getByRole('button')).toHaveText(isList ? ['Export CSV'] : [])
    await expect(main.locator('a[href*=compose]')).toHaveCount(0)
    expect((await page.content()) + (isList ? await exported(page) : ''), path).not.toMatch(/0013 ?8000/)
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(390)
  }
})
