import { once } from 'node:events'
import { createServer, request, type RequestListener, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Page } from '@playwright/test'
import { Hub } from './hub'
import { test as base, expect } from './test'

const prefix = '/ops/notify'

/** Shop is an application that embeds the widget, on an origin of its own, with a proxy that puts the hub under a prefix. */
export class Shop {
  url = ''
  /** proxied is the hub's address behind the proxy. */
  proxied = ''
  hub!: Hub
  /** user is who is signed in to the shop, if anybody. */
  user = '1001'
  tokenLife = 3600
  tokensGiven = 0
  /** asked is every path that was asked of the shop. */
  readonly asked: string[] = []
  /** streams are open through the proxy, each with the function that silences it. */
  readonly streams = new Map<ServerResponse, () => void>()
  private html = ''
  private headers = {}
  private down = false
  private readonly servers: Server[] = []

  async start(): Promise<this> {
    this.url = await this.listen(this.serve)
    this.proxied = (await this.listen(this.proxy)) + prefix
    this.hub = await new Hub('serve', { ALLOWED_ORIGINS: this.url }).start()
    return this
  }

  async remove(): Promise<void> {
    for (const server of this.servers) server.close().closeAllConnections()
    await this.hub?.remove()
  }

  /** elsewhere serves the shop on an origin that the hub does not allow. */
  elsewhere(): Promise<string> {
    return this.listen(this.serve)
  }

  /** visit opens a page with a body, and the widget's script after it. */
  async visit(
    page: Page,
    { body = '<notifyhub-inbox token-url="/token"></notifyhub-inbox>', hub = this.hub.url, at = this.url, headers = {} } = {},
  ) {
    const html = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
      <title>Shop</title><main>${body}</main><script src="${hub}/widget.js"></script>`
    await this.show(page, html, headers, at)
  }

  /** show opens a page exactly as it is given. */
  async show(page: Page, html: string, headers = {}, at = this.url) {
    this.html = html
    this.headers = headers
    await page.goto(`${at}/admin/home`)
  }

  async token(recipient = this.user): Promise<string> {
    return (await this.hub.call('POST /v1/inbox-tokens', { recipient, expires_in: this.tokenLife })).token
  }

  /** send sends a notification, by default to the user, and returns its id. */
  async send(title: string, fields = {}): Promise<string> {
    return (await this.hub.call('POST /v1/notifications', { to: { recipients: [this.user] }, title, ...fields })).id
  }

  /** titles are what the server lists for a user. */
  async titles(status: string, recipient = this.user): Promise<string[]> {
    const { items } = await this.hub.call(`GET /v1/inbox?status=${status}`, undefined, await this.token(recipient))
    return items.map((item: any) => item.title)
  }

  /** staff makes the user a member of a station, beside its main account 1000 and another member 1002. */
  async staff(): Promise<void> {
    const accounts = [
      { id: '1000', role: 'main', name: 'Station 88 main account' },
      { id: '1001', role: 'member', name: 'Front desk' },
      { id: '1002', role: 'member', name: 'Warehouse' },
    ]
    await this.hub.call('POST /v1/recipients/batch', { items: accounts.map((account) => ({ ...account, station: '88' })) })
  }

  /** cut breaks the proxy's connections, and new ones until the function that it returns is called. */
  cut(): () => void {
    this.down = true
    for (const stream of this.streams.keys()) stream.destroy()
    return () => (this.down = false)
  }

  private async listen(listener: RequestListener): Promise<string> {
    const server = createServer(listener).listen(0, '127.0.0.1')
    this.servers.push(server)
    await once(server, 'listening')
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  }

  private readonly serve: RequestListener = async ({ url = '' }, response) => {
    this.asked.push(url)
    if (url !== '/token') return response.writeHead(200, { 'Content-Type': 'text/html', ...this.headers }).end(this.html)
    if (!this.user) return response.writeHead(401).end()
    this.tokensGiven++
    await this.token().then(
      (token) => response.end(JSON.stringify({ token })),
      () => response.writeHead(502).end(),
    )
  }

  private readonly proxy: RequestListener = (incoming, response) => {
    const { url = '', method, headers } = incoming
    if (this.down) return response.destroy()
    if (!url.startsWith(`${prefix}/`)) return response.writeHead(404).end()
    const outgoing = request(this.hub.url + url.slice(prefix.length), { method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers))
      if (url.endsWith('/stream') && method === 'GET') this.streams.set(response, () => answer.unpipe())
    })
    incoming.pipe(outgoing).on('error', () => response.destroy())
    response.on('close', () => {
      this.streams.delete(response)
      outgoing.destroy()
    })
  }
}

export const test = base.extend<{ shop: Shop }>({
  shop: async ({}, use) => {
    const shop = new Shop()
    try {
      await use(await shop.start())
    } finally {
      await shop.remove()
    }
  },
})

export const bell = (page: Page) => page.getByRole('button', { name: /^Notifications/ })
export const row = (page: Page, title: string) => page.getByRole('listitem').filter({ hasText: title })

export const expectUnread = (page: Page, count: number) =>
  expect(bell(page)).toHaveAccessibleName(count ? `Notifications, ${count} unread` : 'Notifications')
export const expectListed = (page: Page, titles: string[]) => expect(page.locator('.item .title')).toHaveText(titles)
