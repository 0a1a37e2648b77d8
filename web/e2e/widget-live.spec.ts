import type { Page, Route } from '@playwright/test'
import { bell, expectListed, expectUnread, test } from './support/shop'
import { button, expect } from './support/test'

test('a token is renewed before it expires, and the stream goes on', async ({ page, shop }) => {
  shop.tokenLife = 5
  const body = `<notifyhub-inbox></notifyhub-inbox>
    <script>document.querySelector('notifyhub-inbox').getToken = async () => (await fetch('/token')).json()</script>`
  const streamTokens = new Set<string>()
  page.on('request', (request) => request.url().endsWith('/stream') && streamTokens.add(request.headers().authorization))
  // With no 401 to go by, only the token's own expiry can prompt a renewal.
  await page.route('**/v1/inbox**', async (route) => {
    const token = route.request().headers().authorization.split('.')[1]
    const { exp } = JSON.parse(Buffer.from(token, 'base64url').toString())
    await (exp * 1000 < Date.now() + 200 ? route.abort() : route.continue())
  })
  await shop.visit(page, { body })
  await expect.poll(() => streamTokens.size).toBeGreaterThan(1)
  await shop.send('After the first token')
  await expectUnread(page, 1)
})

test('a refused token is replaced, and the next user never sees the former’s items', async ({ page, shop }) => {
  await shop.send('For 1001')
  await shop.send('For 1002', { to: { recipients: ['1002'] } })
  const body = `<notifyhub-inbox token="${await shop.token()}x" token-callback="inboxToken"></notifyhub-inbox>
    <script>function inboxToken() { return fetch('/token').then((answer) => answer.ok ? answer.json() : null) }</script>`
  await shop.visit(page, { body })
  await bell(page).click()
  await expectListed(page, ['For 1001'])
  expect(shop.tokensGiven).toBe(1)

  shop.user = ''
  await page.locator('notifyhub-inbox').evaluate((inbox) => inbox.removeAttribute('token'))
  await expect(page.getByRole('alert')).toContainText('Your session has expired')
  await expectUnread(page, 0)
  shop.user = '1002'
  await expectListed(page, ['For 1002'])

  await shop.hub.call('PUT /v1/recipients/1002', { active: false })
  await expect(page.getByRole('alert')).toContainText('deactivated')
})

test('a token without a way to renew it ends the session', async ({ page, shop }) => {
  shop.tokenLife = 1
  await page.goto(`${shop.hub.url}/inbox#token=${await shop.token()}`)
  await expect(page.getByRole('alert')).toContainText('Your session has expired')
  shop.tokenLife = 3600
  await shop.send('Back again')
  await page.goto(`${shop.hub.url}/inbox#token=${await shop.token()}`)
  await expectListed(page, ['Back again'])
  expect(page.url()).not.toContain('token')
})

test('nothing is missed or doubled across a cut, a silent stream or a restart', async ({ page, shop }) => {
  await page.clock.install()
  await shop.visit(page, { hub: shop.proxied })
  await bell(page).click()
  const recalled = await shop.send('e0')
  await shop.send('e1')
  await expectListed(page, ['e1', 'e0'])
  await expect.poll(() => shop.streams.size).toBe(1)

  const mend = shop.cut()
  await expect(page.getByText('Reconnecting')).toBeVisible()
  await shop.hub.call(`POST /v1/notifications/${recalled}/recall`)
  await shop.send('e2')
  await shop.send('e3')
  mend()
  await shop.send('e4')
  await expectListed(page, ['e4', 'e3', 'e2', 'e1'])
  await expect(page.getByText('Reconnecting')).toBeHidden()
  await expectUnread(page, 4)

  for (const silence of shop.streams.values()) silence()
  await shop.send('e5')
  await page.clock.fastForward(41_000)
  await expectUnread(page, 5)

  await shop.hub.stop()
  await shop.hub.start()
  await shop.send('e6')
  await expectListed(page, ['e6', 'e5', 'e4', 'e3', 'e2', 'e1'])
})

test('a slow answer does not overwrite a newer one', async ({ page, shop }) => {
  await shop.send('Old', { topic: 'order' })
  await shop.send('Other')
  await shop.visit(page)
  await bell(page).click()
  await expectListed(page, ['Other', 'Old'])
  const slow = new Promise<Route>((hold) => void page.route(/topic=order/, hold, { times: 1 }))
  await button(page, 'order 1').click()
  const route = await slow
  const stale = await route.fetch()

  await button(page, 'All 2').click()
  await button(page, 'Mark all as read').click()
  await expectUnread(page, 0)
  await Promise.all([
    page.waitForEvent('requestfinished', (request) => request === route.request()),
    route.fulfill({ response: stale }),
  ])
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))
  expect(await page.locator('.item .title').allTextContents()).toEqual(['Other', 'Old'])
})

test('ten tabs share one stream, whose tab may close or hang', async ({ context, shop }) => {
  await context.addInitScript(() => delete (Navigator.prototype as any).locks)
  const tabs = new Set<Page>()
  let leader!: Page
  for (let n = 0; n < 10; n++) {
    const tab = await context.newPage()
    tab.on('request', (request) => request.url().endsWith('/stream') && (leader = tab))
    await shop.visit(tab, { hub: shop.proxied })
    tabs.add(tab)
  }
  async function expectAllToReach(count: number) {
    await shop.send(`Number ${count}`)
    for (const tab of tabs) await expectUnread(tab, count)
  }
  await expectAllToReach(1)
  await expect.poll(() => shop.streams.size).toBe(1)

  tabs.delete(leader)
  await leader.close()
  await expectAllToReach(2)
  await expect.poll(() => shop.streams.size).toBe(1)

  const hung = leader
  const debug = await context.newCDPSession(hung)
  await debug.send('Debugger.enable')
  await Promise.all([new Promise((paused) => debug.once('Debugger.paused', paused)), debug.send('Debugger.pause')])
  tabs.delete(hung)
  await expectAllToReach(3)
  await debug.send('Debugger.resume')
  tabs.add(hung)
  await expectAllToReach(4)
  await expect.poll(() => shop.streams.size).toBe(1)

  const stranger = await context.newPage()
  const body = `<notifyhub-inbox token="${await shop.token('1002')}"></notifyhub-inbox>`
  await shop.visit(stranger, { hub: shop.proxied, body })
  await expect.poll(() => shop.streams.size).toBe(2)
  await shop.send('For 1002', { to: { recipients: ['1002'] } })
  await expectUnread(stranger, 1)
  await expectAllToReach(5)
})
