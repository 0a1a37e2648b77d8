import { choose, expect, expectAccessible, test } from './support/test'

test('the overview shows what the API has summed, by span and channel', async ({ page, hub }) => {
  await hub.signIn(page, 'viewer')
  await expect(page.getByText('Nothing was sent in this time')).toBeVisible()
  await expect(page.getByText('No open failures')).toBeVisible()

  await hub.call('POST /v1/notifications', { to: { recipients: ['1', '2', '3'], stations: ['88'] }, title: 't' })
  await page.reload()
  await expect(page.locator('dl > div', { hasText: 'Deliveries' })).toHaveText(/4\s*1 skipped/)
  await expect(page.getByRole('region', { name: 'By channel' }).getByRole('row', { name: /Inbox/ })).toHaveText(
    /Inbox\s*4\s*3\s*0\s*1\s*100%/,
  )
  await expect(page.getByRole('region', { name: 'Top causes of open failures' })).toContainText('main account')
  await expect(page.getByRole('img', { name: 'Deliveries' }).locator('svg')).toBeVisible()

  await page.getByText('7 days').click()
  await choose(page, 'Channel', 'SMS')
  await expect(page).toHaveURL(/span=7d&channel=sms/)
  await page.reload()
  await expect(page.locator('dl > div', { hasText: 'Deliveries' })).toHaveText(/0\s*0 skipped/)
})

test('the demo’s overview has a week of charts, a backlog and a provider in trouble', async ({ page, sharedDemo }) => {
  await page.goto(`${sharedDemo.url}/#/?span=7d`)
  await expect(page.getByRole('img', { name: 'Delay until the provider accepts' }).locator('svg')).toBeVisible()
  await expect(page.getByRole('table', { name: 'Deliveries' }).getByRole('row')).toHaveCount(29)
  await expect(page.getByRole('region', { name: 'Providers and backlog' }).getByRole('listitem').first()).toHaveText(
    /\d+ waiting.*Paused/,
  )
  await expect(page.locator('dl > div', { hasText: 'Replay success' })).toContainText(/\d+ of \d+ replayed/)
  await expectAccessible(page)
})
