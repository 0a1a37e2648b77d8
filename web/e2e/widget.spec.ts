import type { Page } from '@playwright/test'
import { bell, expectListed, expectUnread, row, test } from './support/shop'
import { button, expect, expectAccessible } from './support/test'

async function act(page: Page, title: string, action: string) {
  await row(page, title).hover()
  await button(row(page, title), action).click()
}

const openFolder = (page: Page, name: string) => page.getByLabel('Folder').selectOption(name)

test('items arrive live, and are filtered, read and followed', async ({ page, shop }) => {
  await shop.hub.call('PUT /v1/topics/order', { name: 'Orders' })
  await shop.visit(page)
  await bell(page).click()
  await expect(page.getByText('No notifications yet')).toBeVisible()

  await shop.send('Holiday hours', { pinned_until: '2999-01-01T00:00:00Z' })
  await shop.send('PO-7 is closed', { topic: 'order', body: 'Signed for at the door', url: 'orders/PO-7' })
  await shop.send('Invoice ready', { topic: 'billing' })
  await expectListed(page, ['Holiday hours', 'Invoice ready', 'PO-7 is closed'])
  await expectUnread(page, 3)
  await expectAccessible(page)

  await page.getByRole('searchbox').fill('INVOICE')
  await expectListed(page, ['Invoice ready'])
  await page.getByRole('searchbox').fill('')
  await button(page, 'Orders 1').click()
  await expectListed(page, ['PO-7 is closed'])
  await page.getByText('PO-7 is closed').click()
  await expectUnread(page, 2)
  expect(await shop.titles('read')).toEqual(['PO-7 is closed'])
  await expectAccessible(page)

  const link = page.getByRole('link', { name: 'View details' })
  await page.evaluate(() => {
    const takeOver = (event: any) => {
      event.preventDefault()
      document.title = `${event.detail.url} ${event.detail.item.topic}`
    }
    addEventListener('notifyhub-navigate', takeOver, { once: true })
  })
  await link.click()
  await expect(page).toHaveTitle(`${shop.url}/admin/orders/PO-7 order`)
  await expect(link).toBeHidden()
  await expect(page).toHaveURL(`${shop.url}/admin/home`)

  await bell(page).click()
  await page.getByText('PO-7 is closed').click()
  await link.click()
  await expect(page).toHaveURL(`${shop.url}/admin/orders/PO-7`)
})

test('items are archived, snoozed and deleted, and a shared one only by the main account', async ({ page, shop }) => {
  await shop.staff()
  await shop.send('For all', { to: { stations: ['88'] } })
  for (const title of ['Old', 'Not now', 'Junk']) await shop.send(title)
  await shop.visit(page)
  await bell(page).click()

  await act(page, 'Old', 'Archive')
  await expectUnread(page, 3)
  await button(page, 'Undo').click()
  await expectListed(page, ['Junk', 'Not now', 'Old', 'For all'])
  await act(page, 'Junk', 'Delete')
  await page.keyboard.press('Enter')
  await expect(button(row(page, 'Junk'), 'Delete')).toBeFocused()
  await page.keyboard.press('Enter')
  await button(page.getByRole('group', { name: 'Delete this for good?' }), 'Delete').click()
  await expectListed(page, ['Not now', 'Old', 'For all'])
  await act(page, 'Old', 'Archive')
  await expectListed(page, ['Not now', 'For all'])
  await act(page, 'Not now', 'Snooze')
  await page.getByRole('button', { name: 'Tomorrow' }).click()
  await expectListed(page, ['For all'])
  await expect(row(page, 'For all').locator('.actions button')).toHaveCount(2)

  await openFolder(page, 'Snoozed')
  await expect(row(page, 'Not now')).toContainText(/Until .* 9:00\sAM/)
  await act(page, 'Not now', 'Bring back now')
  await expect(page.getByText('Nothing is snoozed')).toBeVisible()
  await openFolder(page, 'Archived')
  await act(page, 'Old', 'Move to inbox')
  await openFolder(page, 'Unread')
  await expectListed(page, ['Not now', 'Old', 'For all'])
  await act(page, 'Old', 'Mark as read')
  await expectListed(page, ['Not now', 'For all'])
  await openFolder(page, 'Inbox')
  await act(page, 'Old', 'Mark as unread')
  await expectUnread(page, 3)

  shop.user = '1000'
  await page.reload()
  await bell(page).click()
  await act(page, 'For all', 'Delete')
  await button(page.getByRole('group', { name: /for everyone/ }), 'Delete').click()
  await expect.poll(() => shop.titles('all', '1001')).toEqual(['Not now', 'Old'])
})

test('read-all spares a later arrival, and a popup', async ({ page, shop }) => {
  await page.route('**/stream', () => {})
  await shop.send('Seen')
  await shop.visit(page)
  await bell(page).click()
  await expectListed(page, ['Seen'])
  await shop.send('Not seen')
  await button(page, 'Mark all as read').click()
  await expectListed(page, ['Not seen', 'Seen'])
  expect(await shop.titles('unread')).toEqual(['Not seen'])

  // The list shows a popup that has not popped up.
  await page.route('**/popups?*', (route) => route.abort())
  const terms = await shop.send('New terms', { level: 'popup' })
  await openFolder(page, 'Unread')
  await expectListed(page, ['New terms', 'Not seen'])
  await page.unroute('**/popups?*')
  await button(page, 'Mark all as read').dispatchEvent('click')
  await expect(page.getByRole('alertdialog', { name: 'New terms' })).toBeVisible()
  await expect(page.getByText('must be confirmed first')).toBeAttached()
  expect(await shop.titles('unread')).toEqual(['New terms', 'Not seen'])

  // Confirming one that has just been recalled neither sticks nor confirms the next.
  await shop.send('Corrected terms', { level: 'popup' })
  await shop.hub.call(`POST /v1/notifications/${terms}/recall`)
  await button(page, 'Got it').click()
  await expect(page.getByRole('alertdialog')).toHaveAccessibleName('Corrected terms')
  expect(await shop.titles('unread')).toEqual(['Corrected terms', 'Not seen'])
})

test('popups are confirmed one at a time, for every tab', async ({ page, context, shop }) => {
  const recalled = await shop.send('Mistake', { level: 'popup' })
  await shop.send('New terms', { level: 'popup' })
  await shop.send('New prices', { level: 'popup' })
  const other = await context.newPage()
  await shop.visit(other, { hub: shop.proxied, body: '<p hidden><notifyhub-inbox token-url="/token"></notifyhub-inbox></p>' })
  await shop.visit(page)
  const popup = page.getByRole('alertdialog')
  await expect(popup).toHaveAccessibleName('Mistake')
  await expect(button(page, 'Got it')).toBeEnabled()
  await expectAccessible(page)
  for (const key of ['Enter', 'Space', 'Escape', 'Escape', 'Escape']) await page.keyboard.press(key)
  await expect(popup).toBeVisible()

  await shop.hub.call(`POST /v1/notifications/${recalled}/recall`)
  await expect(popup).toHaveAccessibleName('New terms')
  await button(page, 'Got it').click()
  await expect(other.getByRole('alertdialog')).toHaveAccessibleName('New prices')
  expect(await shop.titles('unread')).toEqual(['New prices'])

  const mend = shop.cut()
  await button(other, 'Got it').click()
  await button(other, 'Later').click()
  await expect(other.getByRole('alertdialog')).toBeHidden()
  mend()
  await button(other, 'Got it').click()
  await expect(popup).toBeHidden()
})

test('an important item floats until it is read or dismissed', async ({ page, shop }) => {
  await shop.visit(page)
  const reminder = page.getByRole('complementary', { name: 'Important' })
  await shop.send('Balance is low', { level: 'important' })
  await button(reminder, 'Dismiss').click()
  await page.reload()
  await shop.send('Pickup is late', { level: 'important' })
  await expect(reminder).toHaveText(/Pickup is late\s*View/)
  await expectAccessible(page)
  await button(reminder, 'View').click()
  await expect(page.getByRole('heading', { name: 'Pickup is late' })).toBeVisible()
  await expectUnread(page, 1)
  await button(page, 'Close').click()
  await expect(reminder).toBeHidden()
})

test('preferences change only what is toggled', async ({ page, shop }) => {
  await shop.hub.call('PUT /v1/topics/security', { name: 'Security', mandatory: true })
  await shop.hub.call('PUT /v1/topics/promo', { name: 'Offers' })
  const unshown = { channel: 'webhook', topic: 'promo' }
  await shop.hub.call('PUT /v1/recipients/1001/preferences', { muted: [unshown] })
  const stored = () => shop.hub.call('GET /v1/recipients/1001/preferences')
  await shop.visit(page)
  await bell(page).click()
  await button(page, 'Preferences').click()
  await expect(page.getByRole('switch', { name: 'Security' })).toBeDisabled()

  await page.getByRole('switch', { name: 'Offers' }).uncheck()
  await expect.poll(stored).toEqual({ muted: [unshown, { topic: 'promo' }] })
  await page.getByRole('switch', { name: 'Offers' }).check()
  await page.getByRole('group', { name: 'Offers' }).getByLabel('SMS').uncheck()
  await page.getByRole('group', { name: 'Channels' }).getByLabel('Push').uncheck()
  await expect(page.getByRole('group', { name: 'Offers' }).getByLabel('Push')).toBeDisabled()
  await page.getByRole('switch', { name: 'Quiet hours' }).check()
  await page.getByLabel('From', { exact: true }).fill('21:30')
  await button(page, 'Save').click()
  await expect.poll(stored).toEqual({
    muted: [unshown, { channel: 'sms', topic: 'promo' }, { channel: 'jpush' }],
    quiet_hours: { from: '21:30', to: '08:00', timezone: 'Asia/Shanghai' },
  })
  await expectAccessible(page)
})

test('a message to a colleague arrives once, shows who read it, and is recalled', async ({ page, context, shop }) => {
  await shop.staff()
  const colleague = await context.newPage()
  await colleague.goto(`${shop.hub.url}/inbox#token=${await shop.token('1002')}`)
  await shop.visit(page)
  await bell(page).click()
  await button(page, 'New message').click()
  await page.getByLabel('Warehouse').check()
  await page.getByLabel('Title').fill('Stocktaking at six')
  await expectAccessible(page)

  const loseAnswer = (route: any) => route.fetch().then(() => route.abort())
  await page.route('**/v1/inbox/sent', loseAnswer, { times: 1 })
  await button(page, 'Send').click()
  await expect(page.getByText('can’t be reached')).toBeVisible()
  await button(page, 'Send').click()
  await expect(row(page, 'Stocktaking')).toContainText('Read by 0 of 1')
  expect(await shop.titles('all', '1002')).toEqual(['Stocktaking at six'])
  expect(await shop.titles('all', '1000')).toEqual([])

  await expect(row(colleague, 'Stocktaking')).toContainText('Colleagues · Front desk')
  await colleague.getByText('Stocktaking').click()
  await expect(colleague).toHaveTitle('Inbox')
  await openFolder(page, 'Inbox')
  await openFolder(page, 'Sent')
  await page.getByText('Read by 1 of 1').click()
  await expectAccessible(page)
  await button(page, 'Recall').click()
  await button(page.getByRole('group'), 'Recall').click()
  await expect(page.getByText('Recalled')).toBeVisible()
  await expect(colleague.getByText('no longer available')).toBeVisible()
})

test('the full page works under a prefix, hides its token and keeps its filters in the URL', async ({ page, shop }) => {
  const items = Array.from({ length: 25 }, (_, n) => ({ to: { recipients: ['1001'] }, title: `Order ${n}`, topic: 'order' }))
  await shop.hub.call('POST /v1/notifications/batch', { items })
  await page.goto(`${shop.proxied}/inbox#token=${await shop.token()}&topic=order`)
  await expect(page).toHaveURL(`${shop.proxied}/inbox#topic=order`)
  await expect(page).toHaveTitle('(25) Inbox')
  await button(page, 'Show more').click()
  await expect(page.getByRole('listitem')).toHaveCount(25)
  await shop.send('Live', { topic: 'order' })
  await expect(row(page, 'Live')).toBeVisible()
  await expect(button(page, 'New message')).toHaveCount(0)

  await page.getByRole('searchbox').fill('Order 24')
  await expectListed(page, ['Order 24'])
  await page.getByText('Order 24').click()
  await page.reload()
  await expect(page.getByRole('heading', { name: 'Order 24' })).toBeVisible()
  await expectListed(page, ['Order 24'])
  await expect(row(page, 'Order 24')).toBeInViewport()
  await expectAccessible(page)
  await page.goBack()
  await expect(page.getByText('Select a notification')).toBeVisible()
})

test.describe('on a Chinese phone with a dark theme', () => {
  test.use({ locale: 'zh-CN', colorScheme: 'dark', viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true })

  test('the panel fills the screen and follows both, until it is told otherwise', async ({ page, shop }) => {
    await shop.send('订单已签收', { level: 'important' })
    await shop.visit(page)
    await button(page, '消息通知，1 条未读').tap()
    expect(await page.getByRole('dialog').boundingBox()).toEqual({ x: 0, y: 0, width: 390, height: 800 })
    await expect(page.getByRole('dialog')).toHaveCSS('color-scheme', 'dark')
    await row(page, '订单已签收').tap()
    await expect(button(page, '标为未读')).toBeVisible()
    await expectAccessible(page)
    await page.locator('notifyhub-inbox').evaluate((inbox: HTMLElement) => {
      inbox.lang = 'en'
      inbox.setAttribute('theme', 'light')
    })
    await expect(page.getByRole('dialog', { name: 'Notifications' })).toHaveCSS('background-color', 'rgb(255, 255, 255)')
  })
})
