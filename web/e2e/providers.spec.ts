import type { Page } from '@playwright/test'
import { createHmac } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { expect, expectAccessible, hostile, press, test as base } from './support/test'

interface Receiver {
  url: string
  status: number
  calls: { url?: string; headers: IncomingHttpHeaders; body: string }[]
}

const test = base.extend<{ receiver: Receiver }>({
  receiver: async ({}, use) => {
    const receiver: Receiver = { url: '', status: 200, calls: [] }
    const server = createServer(async (request, response) => {
      receiver.calls.push({ url: request.url, headers: request.headers, body: await text(request) })
      response.writeHead(receiver.status).end()
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
    await use(receiver)
    server.close()
  },
})

const webhook = (receiver: Receiver) => ({
  type: 'webhook',
  settings: { url: receiver.url, secret: 'whsec_' + btoa('a signing key for tests') },
})

async function chooseType(page: Page, type: string) {
  await press(page, 'Add provider')
  await page.getByRole('dialog').locator('label', { hasText: type }).click()
  await press(page, 'Next')
}

async function sendTest(page: Page, outcome: string) {
  await press(page, 'Test')
  await press(page, 'Send test')
  await expect(page.getByRole('dialog').getByRole('status')).toContainText(outcome)
  await press(page, 'Cancel')
}

test('a webhook is added, tested, edited without its secrets, and deleted', async ({ page, hub, receiver }) => {
  await hub.call('PUT /v1/providers/taken', webhook(receiver))
  await hub.signIn(page, 'admin', '/providers')
  await chooseType(page, 'Webhook')
  await page.keyboard.type('taken')
  await page.getByLabel(/^\*?URL$/).fill(receiver.url + '/hook?key=hush')
  await press(page, 'Generate')
  const secret = await page.getByRole('dialog').locator('code').innerText()
  await press(page, 'Save')
  await expect(page.getByRole('alert')).toContainText('belongs to another provider')
  await expectAccessible(page)
  await page.getByLabel(/^\*?Name$/).fill('erp/一 #1')
  await press(page, 'Save')
  await expect(page.getByRole('heading', { name: 'erp/一 #1' })).toBeVisible()
  await sendTest(page, 'The provider accepted it')

  await press(page, 'Edit')
  await page.getByLabel('Failover group').fill('hooks')
  await press(page, 'Save')
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await sendTest(page, 'The provider accepted it')
  expect(receiver.calls).toHaveLength(2)
  for (const { url, headers, body } of receiver.calls) {
    const signed = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64'))
    signed.update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`)
    expect([url, headers['webhook-signature']]).toEqual(['/hook?key=hush', 'v1,' + signed.digest('base64')])
  }
  expect((await hub.call('GET /v1/providers')).items[0].group).toBe('hooks')

  await press(page, 'Edit')
  await page.getByLabel(/^\*?URL$/).fill(receiver.url + '/elsewhere')
  await press(page, 'Save')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('the stored ones cannot be kept')
  await page.getByLabel('Signing secret').fill(secret)
  await press(page, 'Save')
  await expect(page.getByText(receiver.url + '/elsewhere')).toBeVisible()

  await press(page, 'Delete')
  await press(page.getByRole('dialog'), 'Delete')
  await expect(page.getByRole('row')).toHaveCount(2)
})

test('an edit of a gateway leaves its secrets and its digits alone', async ({ page, hub, receiver }) => {
  const settings = `{"channel": "webhook", "url": "${receiver.url}", "success": {"statuses": [200]}, "secrets": {"k": "hush"},
    "headers": {"Authorization": "old", "X-App": "kept"}, "body": {"app": 12345678901234567890, "k": "{{secrets.k}}"}}`
  await hub.call('PUT /v1/providers/gate', `{"type": "http", "retry": [], "settings": ${settings}}`)
  await hub.signIn(page, 'admin', '/providers/gate')
  await press(page, 'Edit')
  await page.getByLabel('Headers 1: Value').fill('new')
  await press(page, 'Save')
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await sendTest(page, 'The provider accepted it')
  expect(receiver.calls).toMatchObject([
    { headers: { authorization: 'new', 'x-app': 'kept' }, body: '{"app":12345678901234567890,"k":"hush"}' },
  ])
  expect((await hub.call('GET /v1/providers/gate')).retry).toEqual([])
})

test('the form of every type opens, with words for each setting', async ({ page, hub }) => {
  const types = (await hub.call('GET /v1/provider-types')).items
  await hub.signIn(page, 'admin', '/providers')
  for (let i = 0; i < types.length; i++) {
    await press(page, 'Add provider')
    await page.getByRole('dialog').locator('label').nth(i).click()
    const type = await page.getByRole('radio', { checked: true }).inputValue()
    await press(page, 'Next')
    const { settings } = types.find((t: any) => t.name === type)
    await expect(page.locator('.setting .hint')).toHaveCount(settings.length)
    if (type === 'http') await expectAccessible(page)
    await press(page, 'Cancel')
  }
})

test('an operator follows an alert to a provider, and pauses and resumes it', async ({ page, hub, receiver }) => {
  await hub.call('PUT /v1/providers/erp', webhook(receiver))
  receiver.status = 401
  await hub.call('POST /v1/notifications', { title: 'Order PO-7 is closed', channels: ['webhook'] })
  await expect.poll(async () => (await hub.call('GET /v1/alerts')).items).toHaveLength(1)
  await hub.signIn(page, 'operator', '/alerts')
  await expect(page.getByRole('row', { name: /Critical/ })).toContainText('erp is paused (http_401)')
  await expect(page.getByRole('main')).not.toContainText('已暂停')
  await expectAccessible(page)
  await page.getByRole('link', { name: 'Open the provider' }).click()
  const { explanation } = await hub.call('GET /v1/providers/erp')
  await expect(page.getByText(explanation.en.remedy)).toBeVisible()
  await expect(page.getByRole('button', { name: /Edit|Delete/ })).toHaveCount(0)
  await expectAccessible(page)
  await sendTest(page, explanation.en.meaning)

  await press(page, 'Keep paused')
  await page.getByLabel('Reason').fill(hostile)
  await page.keyboard.press('Enter')
  await expect(page.getByText('Paused by hand')).toBeVisible()
  await expect(page.getByText(hostile)).toBeVisible()
  receiver.status = 200
  await press(page, 'Resume')
  await expect(page.getByText('Healthy')).toBeVisible()
  await expect.poll(async () => (await hub.call('GET /v1/targets')).items[0].status).toBe('succeeded')

  await page.getByRole('link', { name: 'Its changes' }).click()
  await expect(page.getByRole('row', { name: /test-operator/ })).toContainText([
    'Resumed a provider',
    hostile,
    'Tested a provider',
  ])

  await hub.signIn(page, 'viewer', '/providers')
  await expect(page.getByRole('row', { name: /erp/ })).toContainText('Healthy')
  await expect(page.getByRole('main').getByRole('button')).toHaveText(['Export CSV'])
})

test('an admin routes alerts, and what the form does not show stays', async ({ page, hub, receiver }) => {
  await hub.call('PUT /v1/providers/erp', webhook(receiver))
  await hub.call('PUT /v1/providers/push', {
    type: 'jpush',
    settings: { app_key: 'key', master_secret: 'secret', base_url: receiver.url },
  })
  const route = { to: { recipients: ['ops'] }, channels: ['jpush'], options: { jpush: { sound: 'siren' } } }
  await hub.call('PUT /v1/alerts/settings', { routes: [route] })
  await hub.signIn(page, 'admin', '/alerts')
  await page.getByRole('link', { name: 'Alert settings' }).click()
  await page.getByRole('spinbutton', { name: 'Longest wait' }).fill('3')
  await press(page, 'Add a route')
  await page.getByRole('group', { name: 'Route 2' }).getByText('Webhook').click()
  await expectAccessible(page)
  await press(page, 'Save')
  await expect(page.getByText('Saved')).toBeVisible()
  expect(await hub.call('GET /v1/alerts/settings')).toMatchObject({
    backlog_age: '3m',
    routes: [route, { channels: ['webhook'] }],
  })
})
