import type { Chain } from '../../../hooks/chain.ts'
import { cached, remember } from '../../core/lookups.ts'
import { createSuggester } from '../../core/text/suggest.ts'

/** Each chain's suggesters, by the list that they choose from. */
const suggestersOf = cached((_: Chain) => new Map<string, ReturnType<typeof createSuggester>>())

/** `didYouMean` for a chain's faults, of which there may be one in every node. Each list is made once. */
export function hintAmong(chain: Chain, list: string, names: () => string[], word: string, otherwise?: string): string {
  const suggest = remember(suggestersOf(chain), list, () => createSuggester(names()))
  return suggest(word, otherwise)
}
