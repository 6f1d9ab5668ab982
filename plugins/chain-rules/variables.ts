// Finds the places where a chain asks for a variable that will not be there.

import type { Chain } from '../../hooks/chain.ts'
import type { Keys } from '../../lib/chains/file/fault.ts'
import { environmentNameOf, variablesReadBy } from '../../lib/chains/file/gates.ts'
import { hintAmong } from '../../lib/chains/file/hints.ts'
import { unique } from '../../lib/core/lists.ts'
import { cached } from '../../lib/core/lookups.ts'
import { itemsOf, mappingOf } from '../../lib/core/mapping.ts'
import { sampleOf } from '../../lib/core/text/text.ts'
import type { Inspection } from './rule.ts'

/** Only a plain name, and not after a dollar: `{{ user.name }}` and `${{ matrix }}` are other tools' templates. */
const PLACEHOLDER = /(?<!\$)\{\{ *([\p{L}_][\p{L}\p{N}_-]{0,80}) *\}\}/gu

const DECLARE = 'Declare it under "variables".'

const placeholdersIn = (text: string) => unique([...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name))
const inBraces = (names: string[]) => sampleOf(names.map((name) => `{{${name}}}`))

/** The variables that a chain declares, or takes from its delegates. */
const variablesOf = cached(({ data, nodes }: Chain) => {
  const received = Object.values(nodes).flatMap((node) => itemsOf(mappingOf(node).receive_variables).map(String))
  return new Set([...Object.keys(mappingOf(data.variables)), ...received])
})

const environmentOf = cached((chain: Chain) => new Set([...variablesOf(chain)].map(environmentNameOf)))

/** `text` is all that the node shows. */
export function checkPlaceholders({ chain, hasContentPlugin, warn }: Inspection, node: string, text: string): void {
  const known = variablesOf(chain)
  const names = placeholdersIn(text).filter((name) => !hasContentPlugin || !known.has(name))
  if (!names[0]) return
  const [why, hint] = hasContentPlugin
    ? ['the chain declares no such variable', hintAmong(chain, 'variables', () => [...known], names[0], DECLARE)]
    : ['no plugin fills one in', 'Add "skillwright/plugins#chainVariables" to the plugins in the config.']
  warn('placeholder', ['nodes', node], `node ${node} has ${inBraces(names)}, and ${why}`, hint)
}

/** For a preload or a choice, which do not pass through `chainContent`. */
export function checkUnfilledText({ warn }: Inspection, keys: Keys, subject: string, text: string): void {
  const names = placeholdersIn(text)
  const hint = "Only a step's text and a decision's prompt are filled in. Move it there."
  if (names.length > 0) warn('placeholder', keys, `${subject} has ${inBraces(names)}, which nothing fills in`, hint)
}

/** A check gets the variables only through its environment. */
export function checkCommandVariables({ chain, warn }: Inspection, node: string, command: string): void {
  const keys: Keys = ['nodes', node, 'check']
  const names = placeholdersIn(command)
  if (names[0]) {
    const hint = `Write "$${environmentNameOf(names[0])}", in double quotes.`
    warn('placeholder', keys, `the check of node ${node} has ${inBraces(names)}, which is never filled in there`, hint)
  }
  const known = environmentOf(chain)
  for (const name of variablesReadBy(command).filter((one) => !known.has(one))) {
    const hint = hintAmong(chain, 'environment', () => [...known], name, DECLARE)
    warn('placeholder', keys, `the check of node ${node} reads ${name}, and the chain declares no such variable`, hint)
  }
}
