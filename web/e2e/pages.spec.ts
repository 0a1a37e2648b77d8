import type { Page } from '@playwright/test'
import { password } from './support/hub'
import { test as withShop } from './support/shop'
import { expect, expectAccessible, test } from './support/test'

async function settled(page: Page) {
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  await expect(page.locator('.el-skeleton')).toHaveCount(0)
}

/** eachPage opens every page of the menu. */
async function eachPage(page: Page, url: string, check: (link: string) => Promise<void>) {
  await page.goto(url)
  await settled(page)
  const links = await page.locator('nav a').evaluateAll((all) => all.map((a) => [a.getAttribute('href'), a.textContent?.trim()]))
  expect(links.length).toBeGreaterThan(15)
  for (const [link, name] of links) {
    await page.goto(`${url}/${link}`)
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(name ?? '')
    await settled(page)
    await check(link ?? '')
  }
}

for (const look of [
  { locale: 'en-US', colorScheme: 'light', viewport: { width: 1360, height: 860 } },
  { locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 390, height: 800 } },
] as const) {
  test.describe(`${look.locale}, ${look.colorScheme}, ${look.viewport.width} px`, () => {
    test.use(look)

    test('every page loads, fits and is accessible', async ({ page, sharedDemo }) => {
      test.slow()
      await eachPage(page, sharedDemo.url, async (link) => {
        await expect(page.locator('main .error'), link).toHaveCount(0)
        expect(await page.evaluate(() => document.documentElement.scrollWidth), link).toBeLessThanOrEqual(look.viewport.width)
        await expectAccessible(page)
      })
    })
  })
}

test('every page with data says so when that fails to load', async ({ page, hub }) => {
  await hub.signIn(page, 'admin')
  await page.route(/\/v1\/(?!session)/, (route) => route.fulfill({ status: 502, body: 'Bad Gateway' }))
  await page.goto('about:blank')
  await eachPage(page, hub.url, async (link) => {
    if (link !== '#/search') await expect(page.getByText('The server cannot be reached').first(), link).toBeVisible()
  })
})

test('a list looks on by itself where few of many deliveries match', async ({ page, hub }) => {
  await hub.call('POST /v1/notifications', { to: { recipients: ['the needle'] }, title: 't', topic: 'rare' })
  const { id } = await hub.call('POST /v1/notifications', { to: { recipients: [...Array(20_001).keys()] }, title: 't' })
  await expect.poll(async () => (await hub.call(`GET /v1/notifications/${id}`)).status).toBe('succeeded')
  const goesOn = page.waitForRequest(/partial=true.*cursor=|cursor=.*partial=true/)
  await hub.signIn(page, 'viewer', '/targets?topic=rare')
  await goesOn
  await expect(page.getByRole('row', { name: /the needle/ })).toBeVisible()
})

withShop('the console stays under a proxy’s prefix, through a sign-in and a reloaded deep link', async ({ page, shop }) => {
  await shop.hub.call('POST /v1/operators', { name: 'oncall', role: 'operator', password })
  await shop.send('Closed', { business_key: 'PO-7' })
  const outside: string[] = []
  page.on('request', (request) => request.url().startsWith(`${shop.proxied}/`) || outside.push(request.url()))

  await page.goto(`${shop.proxied}/#/search?q=PO-7`)
  await page.getByLabel('Name').fill('oncall')
  await page.getByLabel('Password', { exact: true }).fill(password)
  await page.keyboard.press('Enter')
  await expect(page.getByText('Closed').first()).toBeVisible()
  await page.reload()
  await expect(page.getByText('Closed').first()).toBeVisible()
  expect((await page.context().cookies()).map((cookie) => cookie.path)).toEqual(['/ops/notify/v1'])
  expect(outside).toEqual([])
})
