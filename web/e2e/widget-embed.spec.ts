import type { Route } from '@playwright/test'
import { bell, expectListed, expectUnread, test } from './support/shop'
import { button, expect } from './support/test'

const element = '<notifyhub-inbox token-url="/token"></notifyhub-inbox>'

test('the script finds its server however it is included', async ({ page, shop }) => {
  await shop.send('One')
  const src = `${shop.proxied}/widget.js?v=1/2`
  for (const head of [
    `<script src="${src}"></script><script src="${src}"></script>`,
    `<script async src="${src}"></script>`,
    `<script type="module" src="${src}"></script>`,
    `<script>import('${src}')</script>`,
  ]) {
    await shop.show(page, `<!doctype html><head>${head}</head><body>${element}`)
    await expectUnread(page, 1)
  }
  expect(shop.asked.join()).not.toContain('/v1/')
})

test('two elements in a form, on a GBK page in quirks mode, ask once and submit nothing', async ({ page, shop }) => {
  await shop.send('订单已发货', { level: 'popup' })
  const html = `<script src="${shop.hub.url}/widget.js"></script><form action="/submitted"><input name="field">
    <notifyhub-inbox lang="zh" token-url="/token"></notifyhub-inbox>
    <notifyhub-inbox lang="zh" token-url="/token" layout="page"></notifyhub-inbox></form>`
  await shop.show(page, html, { 'Content-Type': 'text/html; charset=gbk' })
  await expect(page.getByRole('button', { name: '消息通知，1 条未读' })).toBeVisible()
  await expect(page.getByRole('alertdialog')).toHaveAccessibleName('订单已发货')
  await page.getByRole('alertdialog').getByRole('button').click()
  await expect(page.getByRole('alertdialog')).toHaveCount(0)
  await page.getByRole('searchbox').fill('退款')
  await page.getByRole('searchbox').press('Enter')
  await expectListed(page, [])
  await page.getByRole('searchbox').fill('发货')
  await expectListed(page, ['订单已发货'])
  expect(shop.asked.join()).not.toContain('/submitted')
})

test('an element that is put back does not return to its first user', async ({ page, shop }) => {
  await shop.send('For 1001')
  await shop.send('For 1002', { to: { recipients: ['1002'] } })
  await shop.visit(page, { body: `<notifyhub-inbox token="${await shop.token()}" token-url="/token"></notifyhub-inbox>` })
  await expectUnread(page, 1)
  shop.user = '1002'
  await page.locator('notifyhub-inbox').evaluate((inbox) => document.body.append(inbox))
  await bell(page).click()
  await expectListed(page, ['For 1002'])
})

test('a removed element asks for no more tokens', async ({ page, shop }) => {
  const body = `<notifyhub-inbox token="${await shop.token()}x" token-callback="count"></notifyhub-inbox>
    <script>var asked = 0; function count() { asked++ }</script>`
  const held: Route[] = []
  await page.clock.install()
  await page.route('**/v1/inbox**', (route) => void held.push(route))
  await shop.visit(page, { body })
  await expect.poll(() => held.length).toBeGreaterThan(0)
  await page.locator('notifyhub-inbox').evaluate((inbox) => inbox.remove())
  await Promise.all([page.waitForResponse((answer) => answer.status() === 401), held[0]?.continue()])
  await page.clock.runFor(60_000)
  expect(await page.evaluate('asked')).toBe(0)
  await expect(page.locator('notifyhub-layer')).toHaveCount(0)
})

test('a run of arrivals is read once a second, not once each', async ({ page, shop }) => {
  await page.clock.install()
  await shop.visit(page, { hub: shop.proxied })
  await expect.poll(() => shop.streams.size).toBe(1)
  await shop.send('First')
  await expectUnread(page, 1)
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000))
  let reads = 0
  page.on('request', (request) => request.method() === 'GET' && request.url().endsWith('/unread') && reads++)
  for (let n = 0; n < 15; n++) {
    await shop.send(`Number ${n}`)
    await page.clock.runFor(120)
  }
  expect(reads).toBeLessThanOrEqual(4)
  await page.clock.resume()
  await expectUnread(page, 16)
})

test('every “Show more” brings more, past the largest page too', async ({ page, shop }) => {
  await Promise.all(Array.from({ length: 500 }, (_, n) => shop.send(`Number ${n}`)))
  await page.goto(`${shop.hub.url}/inbox#token=${await shop.token()}`)
  for (let shown = 20; shown < 500; shown += 20) {
    await expect(page.locator('.item')).toHaveCount(shown)
    await page.locator('.more').click()
  }
  await expect(page.locator('.item')).toHaveCount(500)
  await expect(page.locator('.more')).toHaveCount(0)
})

test('a fragment whose item is no id opens nothing', async ({ page, shop }) => {
  await shop.send('Kept')
  await page.goto(`${shop.hub.url}/inbox#token=${await shop.token()}&item=me`)
  await expectListed(page, ['Kept'])
  await expect(page.getByRole('article')).toHaveCount(0)
})

test('Enter in a message’s title does not send it', async ({ page, shop }) => {
  await shop.staff()
  await page.goto(`${shop.hub.url}/inbox#token=${await shop.token()}&view=compose`)
  await page.getByLabel('Warehouse').check()
  await page.getByLabel('Title').fill('Stocktaking')
  await page.getByLabel('Title').press('Enter')
  await page.getByRole('textbox', { name: 'Message' }).fill('At six')
  await button(page, 'Send').click()
  await expect(page.getByText('Message sent')).toBeVisible()
  const { items } = await shop.hub.call('GET /v1/inbox', undefined, await shop.token('1002'))
  expect(items).toMatchObject([{ title: 'Stocktaking', body: 'At six' }])
})
