import type { FillField, FillPage } from '../../../hooks/fill.ts'

/** One value for one field. `name` is how the report knows it, such as `items[1].name`. */
export interface Task {
  name: string
  field: FillField
  row?: number
  value: unknown
}

/** The page's fields in the order in which to set them: its own, but each after those that it depends on. */
function inOrder(fields: FillField[]): FillField[] {
  const entered = new Set<FillField>()
  function visit(field: FillField): FillField[] {
    if (entered.has(field)) return []
    entered.add(field)
    return [...fields.filter(({ key }) => field.depends_on?.includes(key)).flatMap(visit), field]
  }
  return fields.flatMap(visit)
}

/** Values may be nested, as `{items: [{name}]}`, or flat, as `items[0].name` or `items.0.name`. */
export function planFor(page: FillPage, values: object): { tasks: Task[]; unknown: string[] } {
  const byKey = new Map(page.fields.map((field) => [field.key, field]))
  const tasks: Task[] = []
  const unknown: string[] = []
  function add(name: string, value: unknown): void {
    const [, before, bracketed, dotted, after = ''] = /^(.*?)(?:\[(\d*)\]|\.(\d+)\b)(.*)$/s.exec(name) ?? []
    const row = byKey.has(name) && !name.includes('[]') ? undefined : Number(bracketed ?? dotted)
    const field = byKey.get(name) ?? byKey.get(`${before}[]${after}`)
    const holds = (prefix: string) => page.fields.some(({ key }) => key.startsWith(prefix.replace(/\[\d+\]/g, '[]')))
    if (field) tasks.push({ name, field, row, value })
    else if (Array.isArray(value) && holds(`${name}[]`))
      for (const [index, item] of value.entries()) add(`${name}[${index}]`, item)
    else if (typeof value === 'object' && value && holds(`${name}.`))
      for (const [key, inner] of Object.entries(value)) add(`${name}.${key}`, inner)
    else unknown.push(name)
  }
  for (const [name, value] of Object.entries(values)) add(name, value)
  const order = inOrder(page.fields)
  const groupOf = ({ field }: Task) => order.findIndex(({ key }) => key.split('[]')[0] === field.key.split('[]')[0])
  tasks.sort(
    (a, b) => groupOf(a) - groupOf(b) || (a.row ?? 0) - (b.row ?? 0) || order.indexOf(a.field) - order.indexOf(b.field),
  )
  return { tasks, unknown }
}

/** How a value breaks what the code says of its field, if it does. */
export function brokenRule({ limits = {}, type }: FillField, value: unknown): string | undefined {
  if (typeof value === 'object' && type !== 'multi-enum') return undefined
  if (value === '' || value === null || String(value).startsWith('\0')) return undefined
  const { min, max, min_length: least = 0, max_length: most = Infinity, pattern } = limits
  const { length } = type === 'multi-enum' ? [value].flat() : String(value)
  const unit = type === 'multi-enum' ? 'items' : 'characters'
  const measure = (bound: unknown) => (type === 'number' ? Number(bound) : String(bound))
  if (type === 'number' && !Number.isFinite(Number(value))) return 'It takes a number'
  if (type === 'number' || type === 'date' || type === 'time') {
    if (min !== undefined && measure(value) < measure(min)) return `It must be at least ${min}`
    if (max !== undefined && measure(value) > measure(max)) return `It must be at most ${max}`
  }
  if (type === 'enum' || type === 'number') return undefined
  if (length < least) return `It takes at least ${least} ${unit}`
  if (length > most) return `It takes at most ${most} ${unit}`
  try {
    const matches = !pattern || new RegExp(pattern, /\\p\{/.test(pattern) ? 'u' : '').test(String(value))
    return matches ? undefined : `It must match ${pattern}`
  } catch {
    // A pattern that does not compile is left to the page's own validation.
    return undefined
  }
}
