import type { Page } from '@playwright/test'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { button, expect, expectAccessible, hostile, test } from './support/test'

const events = (page: Page) => page.getByRole('main').getByRole('listitem')

async function search(page: Page, text: string) {
  await page.getByRole('search').getByRole('textbox').fill(text)
  await page.keyboard.press('Enter')
}

test('an operator finds out why the SMS of PO-7 failed, replays it and sees it succeed', async ({ page, demo }) => {
  const [failure] = (await demo.call('GET /v1/trace?business_key=PO-7&channel=sms')).targets
  await demo.signIn(page, 'operator')
  await search(page, 'PO-7')

  const answer = page.getByRole('region', { name: 'SMS to Recipient 1001 failed' })
  await expect(answer).toContainText(failure.explanation.en.meaning)
  await expect(answer).toContainText(failure.explanation.en.remedy)
  await expect(events(page).filter({ hasText: failure.reason })).toContainText(failure.history[0].message)
  await expectAccessible(page)
  await button(answer, 'Replay').click()
  await page.getByLabel('Reason').fill('the template is approved')
  await button(page, 'Replay 1').click()

  await expect(page.getByText('SMS to Recipient 1001 succeeded after a replay')).toBeVisible()
  await expect(answer).toHaveCount(0)
  await expect(events(page)).toContainText([
    'Accepted',
    'Put in the inbox',
    'Failed',
    'Read',
    /Replayed by test-operator.*the template is approved/,
    /The provider took it/,
  ])
  expect((await demo.call(`GET /v1/notifications/${failure.notification}`)).status).toBe('succeeded')
})

test('a viewer searches by anything, is offered no replay and sees no whole phone number', async ({ page, sharedDemo }) => {
  const [failure] = (await sharedDemo.call('GET /v1/trace?business_key=PO-7&channel=sms')).targets
  const { name } = await sharedDemo.call('GET /v1/recipients/1001')
  const actions = page.getByRole('button', { name: /Replay|Dismiss|Recall|Cancel/ })
  await sharedDemo.signIn(page, 'viewer')
  for (const text of ['13800001001', '+86 138 0000 1001', '1001', name, failure.notification]) {
    await search(page, 'nothing of the kind')
    await expect(page.getByText('Nothing matches')).toBeVisible()
    await search(page, text)
    await expect(page.getByRole('region', { name: /SMS to Recipient 1001 failed/ }).first()).toBeVisible()
    await expect(page.getByRole('main')).toContainText('PO-7')
    await expect(actions).toHaveCount(0)
    await expect(page.getByRole('main').getByRole('list').first()).not.toContainText('13800001001')
  }

  await page.getByRole('navigation').getByRole('link', { name: 'Failures' }).click()
  await button(page, 'Deliveries').first().click()
  await expect(page.getByRole('row', { name: 'PO-7 ' }).first()).toContainText('****')
  await expect(page.getByRole('main')).not.toContainText(/(?<!\d)(86)?138\d{8}/)
  await expect(actions.or(page.getByRole('checkbox'))).toHaveCount(0)
})

test("callers' titles and ids are shown as text, and a number that is two things offers both", async ({ page, hub }) => {
  const recipient = 'a/b?c#d%'
  await hub.call('POST /v1/notifications', { to: { recipients: [recipient] }, title: hostile, business_key: '88' })
  await hub.call('POST /v1/notifications', { to: { stations: ['88', hostile] }, title: 'For stations', business_key: hostile })
  await hub.signIn(page, 'operator')
  const matches = page.getByRole('navigation', { name: 'Matches' }).getByRole('link')
  await search(page, recipient)
  await expect(matches).toHaveText([`Recipient ${recipient}`])
  await expect(page.getByRole('heading', { name: hostile })).toBeVisible()

  await search(page, '88')
  await expect(matches).toHaveText(['Order number 88', 'Station 88'])
  await matches.last().click()
  await page.reload()
  await expect(page.getByRole('region', { name: 'Inbox to Station 88 failed' })).toBeVisible()

  await search(page, hostile)
  await expect(events(page).filter({ hasText: `Station ${hostile}` })).toContainText('Not sent')
})

test('a timeline tells of a fallback, a rule, a paused provider and a resolve', async ({ page, hub }) => {
  const receiver = createServer((_, response) => response.writeHead(400).end())
    .listen(0, '127.0.0.1')
    .unref()
  await once(receiver, 'listening')
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`
  await hub.call('PUT /v1/providers/hook', { type: 'webhook', settings: { url, secret: `whsec_${btoa('k'.repeat(32))}` } })
  await hub.call('PUT /v1/recipients/muted', {})
  await hub.call('PUT /v1/recipients/muted/preferences', { muted: [{ channel: 'inbox' }] })
  const send = (recipient: string, business_key: string) =>
    hub.call('POST /v1/notifications', {
      to: { recipients: [recipient] },
      title: 't',
      business_key,
      channels: ['webhook', 'inbox'],
      routing: { mode: 'first' },
    })
  await send('a', 'PO-1')
  await send('muted', 'PO-2')

  await hub.signIn(page, 'operator', '/search?q=PO-1')
  await expect(events(page)).toContainText(['until one works', 'http_400', 'Fell back to this channel', 'Put in the inbox'])
  await expect(page.getByRole('heading', { name: 'No open failures' })).toBeVisible()

  await search(page, 'PO-2')
  await expect(events(page).last()).toContainText(/Skipped.*The recipient has muted this topic or channel/)
  await hub.call('POST /v1/providers/hook/pause')
  await hub.call('POST /v1/notifications/resolve', { business_key: 'PO-2' })
  await page.reload()
  await expect(page.getByRole('region', { name: 'Webhook to Recipient muted failed' })).toContainText('hook was paused by hand')
  await expect(events(page).last()).toContainText('The sender marked the matter as handled')
  receiver.close()
})

test('a failure comes first in a large audience, and a recall says who had read it', async ({ page, hub }) => {
  const recipients = Array.from({ length: 60 }, (_, i) => `r${i}`)
  const { id } = await hub.call('POST /v1/notifications', { to: { recipients, stations: ['88'] }, title: 'Wrong price' })
  const { token } = await hub.call('POST /v1/inbox-tokens', { recipient: 'r7' })
  await hub.call('POST /v1/inbox/read-all', {}, token)
  await hub.signIn(page, 'operator', `/notifications/${id}`)
  await expect(page.getByRole('region', { name: 'Inbox to Station 88 failed' })).toBeVisible()
  await expect(page.getByRole('link', { name: '60 Succeeded' })).toHaveAttribute(
    'href',
    `#/targets?notification=${id}&status=succeeded`,
  )
  await expectAccessible(page)

  await button(page, 'Recall').click()
  await button(page.getByRole('dialog'), 'Recall').click()
  await expect(page.getByRole('dialog', { name: 'Recalled' })).toContainText(/1 recipient had read it:\s*Recipient r7/)
  await page.keyboard.press('Escape')
  await expect(events(page).last()).toContainText('Recalled')
  expect((await hub.call('GET /v1/inbox', undefined, token)).items).toEqual([])
})

test('a scheduled notification is moved, and then stopped', async ({ page, hub }) => {
  const year = new Date().getFullYear() + 1
  const send_at = new Date(Date.now() + 86_400_000).toISOString()
  const { id } = await hub.call('POST /v1/notifications', { to: { recipients: ['a'] }, title: 'Later', send_at })
  await hub.signIn(page, 'operator', `/notifications/${id}`)
  await button(page, 'Reschedule').click()
  await page.getByLabel('Send at').fill(`${year}-01-01T09:30`)
  await button(page.getByRole('dialog'), 'Reschedule').click()
  await expect(events(page).first()).toContainText(`Scheduled for ${year}-01-01 09:30`)

  await button(page, 'Cancel sending').click()
  await button(page.getByRole('dialog'), 'Cancel sending').click()
  await expect(page.getByText('Nothing went out')).toBeVisible()
  expect(await hub.call(`GET /v1/notifications/${id}`)).toMatchObject({
    status: 'canceled',
    send_at: `${year}-01-01T01:30:00.000Z`,
  })
})
