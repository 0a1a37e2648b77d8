import { ApiError } from '@/api'
import { formatDuration } from './format'
import { language, texts } from './text'

// The server's own sentences are English and speak to programmers. These stand in for the ones that operators meet.
const sentences = texts(
  {
    unreachable: 'The server cannot be reached. Check the connection and try again.',
    signed_out: 'Your session has ended. Sign in again.',
    wrong_password: 'The name or the password is wrong.',
    operator_disabled: 'This account is disabled. An admin can enable it.',
    role_too_low: 'Your role does not allow this. An admin can change it.',
    invalid_csrf_token: 'Somebody has signed in anew in this browser. Reload the page.',
    not_found: 'This does not exist, or no longer does.',
    already_exists: 'That name is taken. Choose another, or edit the one that has it.',
    id_taken: 'This ID already exists. Choose another, or edit the one that is there.',
    search_timeout: 'The search took too long. Narrow it with a filter or a shorter time.',
    destination_changed:
      'You have changed where the secrets are sent, so the stored ones cannot be kept. Type each again, and the whole of any address with hidden parts.',
    internal: 'The server failed. Its log says why.',
  },
  {
    unreachable: '无法连接服务器，请检查网络后重试。',
    signed_out: '登录已失效，请重新登录。',
    wrong_password: '用户名或密码不正确。',
    operator_disabled: '该账号已停用，请联系管理员启用。',
    role_too_low: '你的角色无权执行此操作，请联系管理员。',
    invalid_csrf_token: '此浏览器已重新登录，请刷新页面。',
    not_found: '内容不存在或已被删除。',
    already_exists: '该名称已存在，请换一个，或直接编辑已有的那一项。',
    id_taken: '该 ID 已存在，请换一个，或直接编辑已有的记录。',
    search_timeout: '查询超时，请增加筛选条件或缩短时间范围。',
    destination_changed: '密钥的发送目标已改变，不能沿用已保存的密钥。请重新填写各项密钥，含隐藏部分的地址也须完整填写。',
    internal: '服务器出错，原因请查看服务器日志。',
  },
)

// These go before the server's sentence, which has the particulars.
const chinese: Record<string, string> = {
  required: '缺少必填项',
  invalid_value: '填写的内容无效',
  wrong_type: '内容的类型不正确',
  unknown_field: '包含无法识别的字段',
  too_long: '内容过长',
  too_many: '数量超出上限',
  out_of_range: '超出允许的范围',
  body_too_large: '内容过大',
  weak_password: '密码太短',
  name_taken: '该名称已被使用',
  own_account: '不能对自己的账号执行此操作',
  empty_audience: '所选渠道没有可送达的接收人',
  no_provider: '没有可用的服务商',
  no_template: '模板不存在',
  missing_variable: '缺少模板变量',
  render_failed: '模板渲染失败',
  invalid_template: '模板有错误',
  never_fires: '该时间设置永远不会触发',
  already_fired: '通知已经发出，无法改期',
  single_way: '告警至少需要两种送达方式',
  mandatory_topic: '必收主题不能屏蔽',
  too_many_topics: '主题数量已达上限',
  unsafe_url: '链接不安全',
  key_revoked: '密钥已吊销',
  replay_not_started: '该重发任务无法继续',
  idempotency_conflict: '该请求已以不同内容提交过',
  overloaded: '服务器繁忙，请稍后重试',
  database_unavailable: '数据库无响应，请稍后重试',
  shutting_down: '服务器正在停止，请稍后重试',
}

/** explainError returns a sentence in the operator's language, and the server's own where that adds to it. */
export function explainError(error: unknown): { sentence: string; detail?: string } {
  if (!(error instanceof ApiError)) return { sentence: error instanceof Error ? error.message : String(error) }
  if (error.code === 'too_many_attempts') {
    const wait = formatDuration(error.retryAfter * 1000)
    return { sentence: texts(`Too many wrong passwords. Try again in ${wait}.`, `密码错误次数过多，请在 ${wait}后重试。`) }
  }
  if (error.code in sentences) return { sentence: sentences[error.code as keyof typeof sentences] }
  return language === 'zh'
    ? { sentence: chinese[error.code] ?? '操作未完成', detail: error.message }
    : { sentence: error.message }
}

/** errorText is explainError in one line. */
export function errorText(error: unknown): string {
  const { sentence, detail } = explainError(error)
  return detail ? `${sentence}：${detail}` : sentence
}
