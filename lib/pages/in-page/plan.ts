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
  const visit = (field: FillField): FillField[] =>
    entered.has(field)
      ? []
      : entered.add(field) && [...fields.filter(({ key }) => field.depends_on?.includes(key)).flatMap(visit), field]
  return fields.flatMap(visit)
}

/** Values may be nested, as `{items: [{name}]}`, or flat, as `items[0].name` or `items.0.name`. */
export function planFor(page: FillPage, values: object): { tasks: Task[]; unknown: string[] } {
  const byKey = new Map(page.fields.map((field) => [field.key, field]))
  const tasks: Task[] = []
  const unknown: string[] = []
  function add(name: string, value: unknown): void {
    const [, before, index, after = ''] =
      /^(.*?)(?:\[(\d*)\]|\.(\d+)\b)(.*)$/s
        .exec(name)
        ?.filter((_, at, parts) => at !== (parts[2] === undefined ? 2 : 3)) ?? []
    const row = byKey.has(name) && !name.includes('[]') ? undefined : Number(index)
    const field = byKey.get(name) ?? byKey.get(`${before}[]${after}`)
    const holds = (prefix: string) => page.fields.some(({ key }) => key.startsWith(prefix.replace(/\[\d+\]/g, '[]')))
    if (field) tasks.push({ name, field, row, value })
    else if (Array.isArray(value) && holds(`${name}[]`))
      for (const [at, item] of value.entries()) add(`${name}[${at}]`, item)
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
  if (
    value === '' ||
    value === null ||
    (typeof value === 'object' && type !== 'multi-enum') ||
    String(value).startsWith('\0')
  )
    return undefined
  const { min, max, min_length: least = 0, max_length: most = Infinity, pattern } = limits
  const { length } = Array.isArray(value) ? value : type === 'multi-enum' ? [value] : String(value)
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
    return pattern && !new RegExp(pattern, /\\p\{/.test(pattern) ? 'u' : '').test(String(value))
      ? `It must match ${pattern}`
      : undefined
  } catch {
    // The page will say what it thinks of the value.
    return undefined
  }
}
