import { channelNames } from '../../lib/names'
import { texts } from '../../lib/text'

type Words = [label: string, help: string]

// A key is a setting's name, or a type and a name where types differ.
const all: Record<string, { en: Words; zh: Words; example?: string }> = {
  base_url: {
    en: ['Service address', 'Leave it empty for the provider’s usual address.'],
    zh: ['服务地址', '留空则使用服务商的默认地址。'],
  },
  proxy_url: {
    en: ['Proxy', 'Calls go through it: http://, https:// or socks5://'],
    zh: ['代理地址', '经此代理调用，支持 http://、https:// 和 socks5://'],
  },
  sign_name: {
    en: ['SMS signature', 'The text of an approved signature, without brackets.'],
    zh: ['短信签名', '已审核通过的签名，不含方括号。'],
  },
  receipt_token: {
    en: ['Receipt token', '16 or more characters, which go in the receipt URL. Without it receipts are refused.'],
    zh: ['回执令牌', '至少 16 个字符，需写入回执地址。不填则不接收回执。'],
  },
  access_key_id: {
    en: ['AccessKey ID', 'A key that may call SendSms and QuerySendDetails.'],
    zh: ['AccessKey ID', '需有 SendSms 和 QuerySendDetails 权限。'],
  },
  access_key_secret: {
    en: ['AccessKey secret', 'Aliyun shows it once, when the key is made.'],
    zh: ['AccessKey Secret', '阿里云仅在创建密钥时显示一次。'],
  },
  secret_id: {
    en: ['SecretId', 'A key that may call SendSms and PullSmsSendStatusByPhoneNumber.'],
    zh: ['SecretId', '需有 SendSms 和 PullSmsSendStatusByPhoneNumber 权限。'],
  },
  'tencent-sms secret_key': {
    en: ['SecretKey', 'The secret that goes with the SecretId.'],
    zh: ['SecretKey', '与 SecretId 对应的密钥。'],
  },
  sdk_app_id: {
    en: ['SDKAppID', 'The application’s number in Tencent’s console.'],
    zh: ['SDKAppID', '腾讯云控制台中的应用编号。'],
  },
  region: { en: ['Region', 'ap-guangzhou if left empty.'], zh: ['地域', '留空为 ap-guangzhou。'] },
  'tencent-im secret_key': {
    en: ['Key', 'From the application’s page in Tencent’s console.'],
    zh: ['密钥', '见腾讯云控制台的应用详情。'],
  },
  admin: {
    en: ['Admin account', 'An admin account of the application, often administrator.'],
    zh: ['管理员账号', '应用的管理员账号，通常为 administrator。'],
  },
  from_account: {
    en: ['Sender account', 'Whom messages come from; the admin account if left empty.'],
    zh: ['发送方账号', '消息的发送者，留空则为管理员账号。'],
  },
  app_key: { en: ['AppKey', 'From the application’s page in JPush’s console.'], zh: ['AppKey', '见极光控制台的应用详情。'] },
  master_secret: { en: ['Master secret', 'From the same page.'], zh: ['Master Secret', '与 AppKey 在同一页面。'] },
  apns_production: {
    en: ['iOS production builds', 'Yes by default. No reaches development builds instead.'],
    zh: ['iOS 生产环境', '默认为是；选“否”则推送到开发版应用。'],
  },
  batch: {
    en: ['Push in batches', 'Yes by default. Choose No if the account may not use batch single push.'],
    zh: ['批量单推', '默认为是；账号未开通批量单推时请选“否”。'],
  },
  max_time_to_live: {
    en: ['Longest offline retention (seconds)', '259200 (3 days) by default; up to 864000 for a VIP account.'],
    zh: ['最长离线保留（秒）', '默认 259200（3 天），VIP 账号最多 864000。'],
  },
  corp_id: {
    en: ['Company ID', 'From “My company” in WeCom’s admin console.'],
    zh: ['企业 ID', '见企业微信管理后台“我的企业”。'],
  },
  agent_id: { en: ['AgentId', 'From the application’s page.'], zh: ['AgentId', '见应用详情页。'] },
  'wecom-app secret': {
    en: ['Secret', 'The application’s. This server’s IP address must be in its trusted list.'],
    zh: ['Secret', '应用的 Secret。本服务器的 IP 须加入“企业可信 IP”。'],
  },
  key: {
    en: ['Robot key', 'What follows key= in the robot’s webhook URL.'],
    zh: ['机器人 Key', '机器人 Webhook 地址中 key= 之后的部分。'],
  },
  app_id: { en: ['AppID', 'Of a verified Service Account.'], zh: ['AppID', '须为已认证的服务号。'] },
  'wechat-official secret': {
    en: ['AppSecret', 'This server’s IP address must be on the account’s allow list.'],
    zh: ['AppSecret', '本服务器的 IP 须加入公众号的 IP 白名单。'],
  },
  token: {
    en: ['Token', 'Only for receipts: as in the account’s server settings.'],
    zh: ['Token', '仅接收回执时需要，与公众号“服务器配置”一致。'],
  },
  encoding_aes_key: {
    en: ['EncodingAESKey', 'Only for receipts, together with the token.'],
    zh: ['EncodingAESKey', '仅接收回执时需要，须与 Token 同时填写。'],
  },
  host: {
    en: ['Server', 'Its name or IP address, without a port.'],
    zh: ['服务器', '域名或 IP 地址，不含端口。'],
    example: 'smtp.example.com',
  },
  port: {
    en: ['Port', 'By default 587, 465 or 25, as the encryption suggests.'],
    zh: ['端口', '默认按加密方式取 587、465 或 25。'],
  },
  username: {
    en: ['User name', 'Leave it and the password empty if the server needs no login.'],
    zh: ['用户名', '服务器无需登录时，用户名和密码都留空。'],
  },
  password: { en: ['Password', 'Some mail services want an app password here.'], zh: ['密码', '部分邮箱需填写授权码。'] },
  from: {
    en: ['From', 'An address, with or without a display name.'],
    zh: ['发件人', '邮箱地址，可带显示名称。'],
    example: 'notify@example.com',
  },
  tls: {
    en: ['Encryption', 'By default STARTTLS, or TLS on port 465.'],
    zh: ['加密方式', '默认 STARTTLS，端口为 465 时使用 TLS。'],
  },
  ca: {
    en: ['Trusted certificates', 'In PEM, for a server whose certificate the system does not trust.'],
    zh: ['信任的证书', 'PEM 格式，服务器使用自签证书时填写。'],
  },
  'rabbitmq url': {
    en: ['Broker URL', 'amqp:// or amqps://, with special characters percent-encoded.'],
    zh: ['连接地址', 'amqp:// 或 amqps://，特殊字符需 URL 编码。'],
    example: 'amqp://user:password@host:5672/vhost',
  },
  exchange: {
    en: ['Exchange', 'It must exist. If left empty, the routing key is a queue’s name.'],
    zh: ['交换机', '须已存在。留空为默认交换机，此时路由键即队列名。'],
  },
  routing_key: { en: ['Routing key', 'For notifications that give none.'], zh: ['默认路由键', '通知未指定路由键时使用。'] },
  'webhook url': {
    en: ['URL', 'Each message is posted here. A user and password in it are sent as Basic authentication.'],
    zh: ['推送地址', '每条消息都推送到此地址；其中的用户名和密码作为 Basic 认证发送。'],
    example: 'https://erp.example.com/hooks/notify',
  },
  'webhook secret': {
    en: ['Signing secret', 'whsec_ and random bytes in base64. The receiver checks signatures with it.'],
    zh: ['签名密钥', 'whsec_ 加 base64 编码的随机字节，接收方用它验证签名。'],
  },
  'webhook base_url': {
    en: ['Base URL', 'If it is set, the URL may be a path under it.'],
    zh: ['基础地址', '填写后，推送地址可只写路径。'],
  },
  'http base_url': {
    en: ['Base URL', 'If it is set, the URL may be a path under it.'],
    zh: ['基础地址', '填写后，请求地址可只写路径。'],
  },
  'http url': {
    en: ['URL', 'The values of its query may hold placeholders.'],
    zh: ['请求地址', '查询参数的值可使用占位符。'],
    example: 'https://gateway.example.com/sms/send',
  },
  channel: { en: ['Channel', 'What the gateway sends.'], zh: ['渠道', '该网关发送哪种消息。'] },
  method: { en: ['Method', 'POST by default.'], zh: ['请求方法', '默认 POST。'] },
  headers: { en: ['Headers', 'Their values are kept secret.'], zh: ['请求头', '其值按密钥保存，不会再显示。'] },
  secrets: {
    en: ['Secrets', 'For credentials in the body, form or query, where they stand as {{secrets.name}}.'],
    zh: ['密钥变量', '用于请求体、表单或查询参数中的凭据，以 {{secrets.名称}} 引用。'],
  },
  body: {
    en: [
      'JSON body',
      'Placeholders: {{address}}, {{national_phone}}, {{title}}, {{body}}, {{text}}, {{template}}, {{params}}, {{data}}, {{id}} and more.',
    ],
    zh: [
      'JSON 请求体',
      '可用占位符：{{address}}、{{national_phone}}、{{title}}、{{body}}、{{text}}、{{template}}、{{params}}、{{data}}、{{id}} 等。',
    ],
    example: '{"to": "{{address}}", "text": "{{text}}"}',
  },
  form: {
    en: ['Form fields', 'In place of a JSON body, with the same placeholders.'],
    zh: ['表单字段', '代替 JSON 请求体，占位符相同。'],
  },
  success: {
    en: [
      'What success looks like',
      'A path in the answer with the values that mean success, or HTTP statuses as in {"statuses": [200]}, or both.',
    ],
    zh: ['成功判定', '响应中的字段路径及表示成功的值，或 HTTP 状态码（如 {"statuses": [200]}），也可同时指定。'],
    example: '{"path": "code", "values": ["SUCCESS"]}',
  },
  code_path: {
    en: ['Path of the error code', 'Names and indexes joined by dots. By default the path of success.'],
    zh: ['错误码路径', '以点分隔的字段名或下标，默认与成功判定的路径相同。'],
  },
  message_path: {
    en: ['Path of the message', 'Where the answer says what went wrong.'],
    zh: ['错误信息路径', '响应中错误说明所在的字段。'],
  },
  request_id_path: {
    en: ['Path of the request ID', 'Where the answer has the gateway’s own ID.'],
    zh: ['请求 ID 路径', '响应中网关请求 ID 所在的字段。'],
  },
  errors: {
    en: [
      'What its error codes mean',
      'Each has a class: rejected, unfit, retry, later, throttled, blocked or doubtful; and optionally a wait, after.',
    ],
    zh: [
      '错误码处理',
      '每个错误码的 class 可为 rejected、unfit、retry、later、throttled、blocked 或 doubtful，after 为等待时间（可选）。',
    ],
    example: '{"NO_BALANCE": {"class": "blocked"}}',
  },
  address_pattern: {
    en: ['Address pattern', 'A regular expression. Other addresses fail without a call.'],
    zh: ['地址格式', '正则表达式，不匹配的地址直接失败，不调用网关。'],
  },
  repeatable: {
    en: ['Drops repeats for', 'How long the gateway ignores a repeated {{id}}: 10m, 24h or forever. Empty if it never does.'],
    zh: ['去重时长', '网关对相同 {{id}} 去重的时长：10m、24h 或 forever。不去重则留空。'],
  },
}

/** settingWords describe a setting. One that is new to the console goes by the server's name for it. */
export function settingWords(type: string, setting: string): { label: string; help?: string; example?: string } {
  const words = all[`${type} ${setting}`] ?? all[setting]
  if (!words) return { label: setting }
  const [label, help] = texts(words.en, words.zh)
  return { label, help, example: words.example }
}

const choices: Record<string, Record<string, string>> = {
  channel: channelNames,
  tls: { starttls: 'STARTTLS', implicit: 'TLS', none: texts('None', '不加密') },
}

export const choiceName = (setting: string, choice: string): string => choices[setting]?.[choice] ?? choice
