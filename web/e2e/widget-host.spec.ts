import { gzipSync } from 'node:zlib'
import { bell, expectUnread, row, test } from './support/shop'
import { button, expect, hostile } from './support/test'

test('the script is under 50 KB gzipped', async ({ hub }) => {
  const script = await (await fetch(`${hub.url}/widget.js`)).text()
  expect(script).toContain('notifyhub-inbox')
  expect(gzipSync(script).length).toBeLessThan(50_000)
})

test('an origin that is not allowed sees nothing', async ({ page, shop }) => {
  await shop.send('Private')
  await shop.visit(page, { at: await shop.elsewhere() })
  await bell(page).click()
  await expect(page.getByRole('alert')).toContainText('The server can’t be reached.')
  await expectUnread(page, 0)
})

test('hostile text stays text and images wait to be asked for, under a strict policy', async ({ page, shop }) => {
  await shop.send(hostile, { body: hostile, topic: hostile, from: hostile, source: hostile, level: 'popup' })
  const body = `${hostile}<p style="color: #c00000; position: fixed">Red</p><img src="${shop.url}/pixel">
    <a href="javascript:window.hacked=1">Trap</a> <a href="/help">Help</a>`
  await shop.send('Rich', { format: 'html', body })
  const policy = `default-src 'none'; script-src ${shop.hub.url}; connect-src 'self' ${shop.hub.url}; img-src 'self'`
  await shop.visit(page, { headers: { 'Content-Security-Policy': policy } })
  await expect(page.getByRole('alertdialog').getByText(hostile)).toHaveCount(3)
  await button(page, 'Got it').click()
  await bell(page).click()
  await expect(row(page, hostile).getByText(hostile)).toHaveCount(3)

  await page.getByText('Rich').click()
  const detail = page.getByRole('article')
  await expect(detail.getByText('Red')).toHaveCSS('color', 'rgb(192, 0, 0)')
  await expect(detail.getByText('Red')).toHaveCSS('position', 'static')
  await expect(detail.getByRole('link')).toHaveAttribute('href', `${shop.url}/help`)
  await expect(page.locator('img')).toHaveCount(0)
  expect(shop.asked).not.toContain('/pixel')
  await button(page, 'Show images').click()
  await expect.poll(() => shop.asked).toContain('/pixel')
})

test('styles, clipping and keys stay on their own side', async ({ page, shop }) => {
  await shop.send('Plain')
  const body = `<style>
      :root { --notifyhub-accent: rgb(0, 100, 0); --surface: red; font-size: 40px }
      * { color: red !important; letter-spacing: 9px !important; text-transform: uppercase }
      button { display: none }
    </style>
    <p class="badge line">Host</p>
    <div style="overflow: hidden; height: 60px; transform: scale(1)"><notifyhub-inbox token-url="/token"></notifyhub-inbox></div>
    <div style="position: fixed; inset: 200px 0 0; z-index: 2147483647"></div>
    <script>addEventListener('keydown', (event) => event.key === '/' && (document.title = 'Shortcut'))</script>`
  await shop.visit(page, { body })
  await expectUnread(page, 1)
  await expect(page.getByText('Host')).toHaveCSS('display', 'block')
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  const title = page.getByText('Plain')
  const expected = { color: 'rgb(26, 31, 43)', 'letter-spacing': 'normal', 'text-transform': 'none', 'font-size': '14px' }
  for (const [property, value] of Object.entries(expected)) await expect(title).toHaveCSS(property, value)
  await expect(page.locator('.dot')).toHaveCSS('border-color', 'rgb(0, 100, 0)')
  await title.click({ trial: true })
  await page.getByRole('searchbox').press('/')
  await expect(page).toHaveTitle('Shop')
  await page.getByRole('searchbox').fill('')

  const opener = row(page, 'Plain').getByRole('button').first()
  await opener.press('Enter')
  await expect(page.getByRole('article')).toBeFocused()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await expect(opener).toBeFocused()
  await page.keyboard.press('Escape')
  await expect(bell(page)).toBeFocused()
  await expect(page.getByRole('dialog')).toHaveCount(0)
})
