import type { Schemas } from '@/api'
import { copyJSON, valueText } from '../../lib/json'
import { channelNames, words, type Channel } from '../../lib/names'
import { locale, texts } from '../../lib/text'
import { fieldNames } from '../sending/message'

export type Template = Schemas['TemplateView']
export type Variant = Schemas['TemplateVariant']
export type Override = Schemas['TemplateOverride']

export const templateWords = texts(
  {
    key: 'Key',
    description: 'Description',
    version: 'Version',
    create: 'New template',
    send: 'Send with it',
    language: 'Language',
  },
  { key: '标识', description: '说明', version: '版本', create: '新建模板', send: '用它发送', language: '语言' },
)

/** definitionOf is a copy of what a template's author wrote, without what the server adds. */
export const definitionOf = (template?: Template): Template =>
  copyJSON({ ...template, key: undefined, version: undefined, updated_at: undefined, restores: undefined })

const languages = new Intl.DisplayNames(locale, { type: 'language' })

/** languageName names a language tag, or returns it if it is none. */
export function languageName(tag: string): string {
  try {
    return languages.of(tag) ?? tag
  } catch {
    return tag
  }
}

/** without returns an object that lacks one member. */
export const without = <T>(all: Record<string, T> = {}, name: string): Record<string, T> =>
  Object.fromEntries(Object.entries(all).filter(([other]) => other !== name))

const partNames = new Map(
  Object.entries({
    ...fieldNames,
    description: templateWords.description,
    provider: words.provider,
    ...texts(
      { templates: 'Approved template', params: 'Parameters', param_order: 'Order of parameters', options: 'Options' },
      { templates: '已审核模板', params: '模板参数', param_order: '参数顺序', options: '渠道选项' },
    ),
  }),
)

/** fieldsOf lists a definition's values under the names that the form has for them. */
function fieldsOf(value: object, path: string[] = []): [string, string][] {
  return Object.entries(value).flatMap(([name, inner]: [string, Record<string, object>]): [string, string][] => {
    if (name === 'locales') return Object.entries(inner).flatMap(([tag, variant]) => fieldsOf(variant, [...path, tag]))
    if (name === 'channels')
      return Object.entries(inner).flatMap(([c, own]) => fieldsOf(own, [...path, channelNames[c as Channel]]))
    return [[[...path, partNames.get(name) ?? name].join(' › '), valueText(inner)]]
  })
}

export interface Change {
  field: string
  before?: string
  after?: string
}

export function changesBetween(older: Template | undefined, newer: Template): Change[] {
  const before = new Map(fieldsOf(definitionOf(older)))
  const after = new Map(fieldsOf(definitionOf(newer)))
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((field) => ({ field, before: before.get(field), after: after.get(field) }))
    .filter((change) => change.before !== change.after)
}
