import type { Hub } from './support/hub'
import { choose, confirm, expect, expectAccessible, hostile, test } from './support/test'

async function inboxOf(hub: Hub, recipient: string) {
  const { token } = await hub.call('POST /v1/inbox-tokens', { recipient })
  return (await hub.call('GET /v1/inbox', undefined, token)).items
}

test.beforeEach(async ({ hub }) => {
  await hub.call('PUT /v1/stations/88', { name: 'East station' })
  await hub.call('POST /v1/recipients/batch', {
    items: [
      { id: 'main', name: hostile, station: '88', role: 'main' },
      { id: 'member', station: '99', role: 'member' },
      { id: 'left', active: false },
    ],
  })
})

test('a message reaches as many as it said, and once although its answer was lost', async ({ page, hub }) => {
  await hub.signIn(page, 'operator', '/compose')
  const size = page.getByRole('region', { name: 'Audience size' })
  await page.getByRole('combobox', { name: 'Stations' }).fill('East')
  await page.getByRole('option', { name: 'East station 88' }).click()
  await expect(size).toContainText('1 message to 1 station')
  await page.getByRole('button', { name: 'All stations' }).click()
  await page.getByRole('group', { name: 'Recipients' }).getByRole('button', { name: 'Paste a list' }).click()
  await page.getByLabel('One on each line').fill('left, stranger\nstranger')
  await confirm(page, 'Use this list')
  await expect(size).toContainText('2 messages to 2 stations and 2 recipients')
  await expect(size).toContainText('1 skipped: deactivated')
  await expect(size).toContainText('1 skipped: station has no main account')
  await expect(size).toContainText('Not in the directory (1 recipient): stranger')

  await page.getByLabel('Title').fill(hostile)
  await page.getByLabel('Body').fill(`<b>Stock check</b>${hostile}<img src="https://example.com/a.png">`)
  await choose(page, 'Format', 'HTML')
  const preview = page.getByRole('region', { name: 'Preview' })
  await expect(preview.locator('b')).toHaveText('Stock check')
  await expect(preview.getByText(hostile)).toBeVisible()
  await expect(preview.locator('img, script')).toHaveCount(0)
  await expectAccessible(page)

  await page.route('**/v1/notifications', (route) => route.fetch().then(() => route.abort()), { times: 1 })
  await page.getByRole('button', { name: 'Review and send' }).click()
  await expect(page.getByRole('dialog')).toContainText('2 messages to 2 stations and 2 recipients')
  await confirm(page, 'Send now')
  await expect(page.getByRole('dialog')).toContainText('it will not be sent twice')
  await confirm(page, 'Send now')
  await expect(page).toHaveURL(/#\/notifications\/\d+$/)
  expect((await hub.call('GET /v1/notifications')).items).toMatchObject([
    { id: page.url().split('/').at(-1), application: 'notifyhub-console', counts: { succeeded: 2, skipped: 2 } },
  ])
  expect(await inboxOf(hub, 'main')).toMatchObject([{ title: hostile, station: '88' }])
})

test('a template is sent later and canceled, and another message is recalled', async ({ page, hub }) => {
  await hub.call('PUT /v1/templates/closed', { title: 'Order {{ order_no }} for {{ recipient.name }}' })
  await hub.call('POST /v1/notifications', { to: { recipients: ['main'] }, title: hostile })
  await hub.signIn(page, 'operator', '/compose?recipient=main&template=closed')
  await expect(page.getByText('The variable order_no has no value')).toBeVisible()
  await page.getByLabel('order_no').fill('PO-7')
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText(`Order PO-7 for ${hostile}`)
  await page.getByText('Later', { exact: true }).click()
  await page.getByLabel('Send at').fill('2099-01-05T09:00')
  await page.getByRole('button', { name: 'Review and send' }).click()
  await confirm(page, 'Schedule it')
  await expect(page).toHaveURL(/#\/notifications\/\d+$/)
  const later = `GET /v1/notifications/${page.url().split('/').at(-1)}`
  const sendAt = await page.evaluate(() => new Date('2099-01-05T09:00').toISOString())
  expect(await hub.call(later)).toMatchObject({ status: 'scheduled', send_at: sendAt })

  await page.goto(`${hub.url}/#/notifications`)
  await page.getByRole('row', { name: hostile }).getByRole('button', { name: 'Recall' }).click()
  await confirm(page, 'Recall')
  await expect(page.getByRole('row', { name: hostile })).toContainText('Recalled')
  expect(await inboxOf(hub, 'main')).toEqual([])

  await page.getByText('From the console').click()
  await expect(page.getByRole('row', { name: hostile })).toHaveCount(0)
  await page.getByRole('row', { name: 'Template closed' }).getByRole('button', { name: 'Cancel' }).click()
  await confirm(page, 'Cancel sending')
  await expect.poll(async () => (await hub.call(later)).status).toBe('canceled')
})

test('an SMS goes with its approved template and parameters', async ({ page, sharedDemo: demo }) => {
  const providers = (await demo.call('GET /v1/providers')).items
  const { name } = providers.find((provider: any) => provider.type === 'aliyun-sms')
  await demo.signIn(page, 'operator', '/compose')
  await page.getByRole('group', { name: 'Channels' }).getByText('SMS').click()
  await page.getByRole('group', { name: 'Channels' }).getByText('Inbox').click()
  await page.getByRole('textbox', { name: 'Other phone numbers' }).fill('13800000001')
  await page.keyboard.press('Enter')
  await expect(page.getByText('SMS needs an approved template')).toBeVisible()
  await page.getByLabel(`Approved template at ${name}`).fill('SMS_100')
  await page.getByRole('button', { name: 'Add: Parameters' }).click()
  await page.getByLabel('Parameters 1: Name').fill('order')
  await page.getByLabel('Parameters 1: Value').fill('PO-70')
  await expect(page.getByRole('region', { name: 'Preview' })).toContainText(/SMS_100.*order.*PO-70/)
  await page.getByRole('button', { name: 'Review and send' }).click()
  await confirm(page, 'Send now')
  await expect(page).toHaveURL(/#\/notifications\/\d+$/)
  const { items } = await demo.call(`GET /v1/targets?notification=${page.url().split('/').at(-1)}`)
  expect(items).toMatchObject([{ channel: 'sms', address: '+86138****0001' }])
})

test('a viewer reads the list, and can neither send nor recall', async ({ page, hub }) => {
  const request = { to: { recipients: ['main'] }, title: 'Order PO-7 is closed' }
  await hub.call('POST /v1/notifications', request)
  await hub.signIn(page, 'viewer', '/notifications')
  await expect(page.getByRole('link', { name: request.title })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Recall' })).toHaveCount(0)
  await expect(page.getByRole('link', { name: 'Compose' })).toHaveCount(0)
  await expectAccessible(page)
  const { csrf_token } = await (await page.request.get(`${hub.url}/v1/session`)).json()
  const preview = await page.request.post(`${hub.url}/v1/notifications/preview`, {
    data: request,
    headers: { 'X-CSRF-Token': csrf_token },
  })
  expect((await preview.json()).code).toBe('role_too_low')
})
