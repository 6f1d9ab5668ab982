import type { Context } from '../../core/context.ts'
import { unique } from '../../core/lists.ts'
import { stepText } from '../file/content.ts'
import { DEFAULT_CHECK_SECONDS } from '../file/gates.ts'
import type { Library } from '../file/library.ts'
import { openReference } from '../file/references.ts'
import { nodeOf } from '../file/shape.ts'
import { withSkillFolder } from '../file/skill-folder.ts'
import { findLinkFolders, type StepPart } from '../file/step-links.ts'
import type { ShownNode } from '../output-schema.ts'
import type { Frame } from './transition.ts'

/**
 * A node as the agent gets it. It throws if the node or one of its files is faulty.
 * `countRounds` gives the session's visits to the node, this one included.
 */
export async function showNode(
  { chain, node: id, variables }: Frame,
  countRounds: () => number,
  library: Library,
  ctx: Context,
): Promise<ShownNode> {
  const node = nodeOf(chain, id)
  const head = {
    type: node.type,
    name: node.name ?? id,
    ...(node.max_visits !== undefined && { round: countRounds(), max_visits: node.max_visits }),
  }
  const throughHook = async (text: string) => {
    const content = withSkillFolder({ text }, chain)
    if (ctx.bus.listeners('chainContent').length === 0) return content
    const payload = { chain: chain.id, node: id, content, variables: { ...variables } }
    return (await ctx.bus.call('chainContent', payload, ctx)).content
  }
  if (node.type === 'step') {
    const parts: StepPart[] = [{ text: node.content_inline ?? '' }]
    const text = stepText(id, node, (reference) => {
      const file = openReference(reference, chain, library)
      parts.push(file)
      return withSkillFolder(file, chain)
    })
    const folders = unique((await Promise.all(parts.map((part) => findLinkFolders(part, chain)))).flat())
    const { check, check_timeout_seconds = DEFAULT_CHECK_SECONDS, outcome } = node
    return {
      ...head,
      content: await throughHook(text),
      ...(folders.length > 0 && { link_folders: folders }),
      ...(check !== undefined && { check, check_timeout_seconds }),
      ...(outcome === 'failed' && { ends_in_failure: true }),
    }
  }
  if (node.type === 'delegate') {
    const content = `This node hands over to the chain "${node.chain}". There is nothing to do here but go on.`
    return { ...head, chain: node.chain, content }
  }
  const choices = node.choices.map(({ label, description = '', next }, at) => ({
    index: at + 1,
    label,
    description: withSkillFolder({ text: description }, chain),
    next,
  }))
  return { ...head, prompt: await throughHook(node.prompt), choices, default: node.default }
}
