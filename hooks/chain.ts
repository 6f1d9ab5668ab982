import type { Finding } from './skill.ts'

export type ChainVariables = Record<string, string | number | boolean>

/** A chain file. It may have faults, so nothing in it is taken on trust. */
export interface Chain {
  /** The name of the file, without `.json`. */
  id: string
  path: string
  /** The folder of the skill that owns it. */
  skillDir: string
  /** The file's text, with Unix line ends. */
  text: string
  /** Why the file holds no chain at all. */
  broken?: { message: string; line: number; column?: number }
  /** The JSON as written; empty if it is broken. */
  data: Record<string, unknown>
  /** `data.nodes`, or nothing if that is no object. */
  nodes: Record<string, unknown>
}

/** A finding in a chain's file. With `node`, it names that node and points at its line. */
export type ChainFinding = Finding & { node?: string }

/** What `chainValidate` is given. */
export interface ChainValidation {
  chain: Chain
  /** The chain in another file, if there is one. A chain that the command is about to write counts too. */
  chainAt(path: string): Chain | undefined
  report(finding: ChainFinding): void
  /** By path, the steps' files that the command is about to write, if there are any. */
  draftTexts?: ReadonlyMap<string, string>
  /** Whether any plugin taps `chainContent`. Without one, nothing fills in a step's placeholders. */
  hasContentPlugin?: boolean
}

/** A step's text or a decision's prompt, on its way to the agent. */
export interface ChainContent {
  /** The chain's id. */
  chain: string
  /** The node's id. */
  node: string
  content: string
  variables: ChainVariables
}

/** A node that the agent says it has finished. The session has not moved yet, and the node's check has not run. */
export interface ChainDone {
  session: string
  /** The chain's id. */
  chain: string
  /** The node's id. */
  node: string
  type: 'step' | 'decision' | 'delegate'
  visit: number
  /** With those that this `done` sets. */
  variables: ChainVariables
  /** At a decision, the label of the choice. It is absent if the agent's matched none, so that the default is taken. */
  choice?: string
  /** Where the session would go; `null` for its end. */
  to: { chain: string; node: string } | null
  /** The folder of the skill that owns the chain. */
  skillDir: string
  /** The root of the session's project. */
  projectDir: string
}

export interface ChainRefusal {
  /** Why the node is not done, and what to do about it. The agent reads this. */
  refuse: string
}
