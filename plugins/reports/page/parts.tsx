// The small things that several views share.

import type { ComponentChildren } from 'preact'
import type { Arm, Summary } from '../../../hooks/results-schema.ts'
import { ARM_NAMES } from '../../../lib/evals/results/wording.ts'
import { percent } from '../../../lib/runs/statistics.ts'
import { adjustPlace, currentPlace, hrefOf, type Place } from './place.ts'
import { Words } from './text.tsx'

export type Tone = 'pass' | 'fail' | 'warn' | 'none'

const VERDICT_TONES = { Ready: 'pass', 'Needs Fixes': 'warn', Broken: 'fail' } as const

export const dateText = (time: string) => `${time.slice(0, 16).replace('T', ' ')} UTC`

export const Link = ({ to, ...rest }: { to: Place; class?: string; title?: string; children: ComponentChildren }) => (
  <a href={hrefOf(to)} {...rest} />
)

export const Badge = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <span class={`badge ${tone}`}>{children}</span>
)

export const VerdictBadge = ({ verdict }: Pick<Summary, 'verdict'>) => (
  <span class={`badge verdict ${verdict ? VERDICT_TONES[verdict] : 'none'}`}>{verdict ?? 'No verdict'}</span>
)

export const ArmName = ({ arm }: { arm: Arm }) => (
  <span>
    <span class={`dot ${arm}`} />
    {ARM_NAMES[arm]}
  </span>
)

export const Score = ({ arm, rate, threshold }: { arm: Arm; rate: number | null; threshold?: number }) =>
  rate === null ? (
    <span class="muted">not graded</span>
  ) : (
    <span class={`score ${arm}`}>
      <b>{percent(rate, threshold)}</b>
      <span class="bar">
        <span style={{ width: `${rate * 100}%` }} />
      </span>
    </span>
  )

export const Card = ({ title, children }: { title: ComponentChildren; children: ComponentChildren }) => (
  <section class="card">
    <h2>{title}</h2>
    {children}
  </section>
)

/** The first `limit` of a list, and a button for the rest. `name` is how the URL remembers that it was pressed. */
export function limited<Item>(name: string, items: Item[], limit: number): [Item[], ComponentChildren] {
  const opened = currentPlace().all?.split(',') ?? []
  if (items.length <= limit + 1) return [items, null]
  const isOpen = opened.includes(name)
  const toggle = () => adjustPlace({ all: (isOpen ? opened.filter((one) => one !== name) : [...opened, name]).join() })
  const button = (
    <button type="button" class="quiet" aria-expanded={isOpen} onClick={toggle}>
      {isOpen ? 'Show fewer' : `Show all ${items.length}`}
    </button>
  )
  return [isOpen ? items : items.slice(0, limit), button]
}

interface LinesProps {
  title: string
  lines?: string[]
  isWarning?: boolean
}

/** A list of sentences under a title, or nothing if there are none. */
export function Lines({ title, lines = [], isWarning }: LinesProps) {
  if (lines.length === 0) return null
  const [shown, more] = limited(title, lines, isWarning ? 4 : 10)
  return (
    <section class={isWarning ? 'notice' : 'card'}>
      <h2>{title}</h2>
      <ul>
        {shown.map((line, at) => (
          <li key={at}>
            <Words>{line}</Words>
          </li>
        ))}
      </ul>
      {more}
    </section>
  )
}

export const Notice = ({ children }: { children: string }) => (
  <p class="notice">
    <Words>{children}</Words>
  </p>
)

interface TableProps {
  class?: string
  head: ComponentChildren[]
  rows: ComponentChildren[][]
}

/** On a narrow screen each row becomes a block, in which every cell repeats its column's name. */
export const Table = ({ class: kind, head, rows }: TableProps) => (
  <div class="scroll">
    <table class={kind}>
      <thead>
        <tr>
          {head.map((cell, at) => (
            <th key={at} scope="col">
              {cell}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([title, ...cells], row) => (
          <tr key={row}>
            <th scope="row">{title}</th>
            {cells.map((cell, at) => (
              <td key={at}>
                <span class="column-name">{head[at + 1]}</span>
                <div>{cell}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
)

/** Whether the texts have every word of the query, in any case. */
export function matches(query: string | undefined, texts: () => string[]): boolean {
  if (!query) return true
  const all = texts().join('\n').toLowerCase()
  return query
    .toLowerCase()
    .split(' ')
    .every((word) => all.includes(word))
}

interface FilterProps {
  label: string
  /** By the value of `show`, its name and how many it would show. */
  choices: { value: string; name: string; count: number }[]
}

export function Filter({ label, choices }: FilterProps) {
  const { q = '', show = '' } = currentPlace()
  return (
    <search class="filter">
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        dir="auto"
        value={q}
        onInput={({ currentTarget }) => adjustPlace({ q: currentTarget.value })}
      />
      <select
        aria-label="Show"
        value={show}
        onChange={({ currentTarget }) => adjustPlace({ show: currentTarget.value })}
      >
        {choices
          .filter(({ value, count }) => count > 0 || value === show)
          .map(({ value, name, count }) => (
            <option key={value} value={value}>
              {name} ({count})
            </option>
          ))}
      </select>
    </search>
  )
}

export type Filters<Item> = Record<string, [name: string, test: (item: Item) => boolean]>

/** The items that the place's `show` picks, and the choices for a `Filter`. An unknown value picks them all. */
export function applyFilter<Item>(items: Item[], filters: Filters<Item>) {
  const choices = Object.entries(filters).map(([value, [name, test]]) => ({ value, name, picked: items.filter(test) }))
  const picked = choices.find(({ value }) => value === currentPlace().show)?.picked ?? items
  const counts = choices.map(({ value, name, picked: { length } }) => ({ value, name, count: length }))
  return { picked, choices: [{ value: '', name: 'All', count: items.length }, ...counts] }
}
