// The job that has a model propose a description.

import { withScratchDir } from '../core/files/scratch.ts'
import { mappingOf } from '../core/mapping.ts'
import { costOf } from '../runs/cost.ts'
import type { Job, JobType } from '../runs/executor.ts'
import { characterCount, MAX_DESCRIPTION_CHARACTERS } from '../skills/spec.ts'
import { PROPOSAL, type Proposal } from './trigger-schema.ts'

/** Starts the fault of a round that ended in errors, and so says nothing about its description. */
export const UNMEASURED = 'Not measured: '

export interface ProposalJob extends Job {
  model: string | null
  tasks: { label: string; prompt: string }[]
}

function faultOf(description: string): string {
  if (description === '') return 'The model proposed nothing'
  if (characterCount(description) > MAX_DESCRIPTION_CHARACTERS)
    return `It has more than ${MAX_DESCRIPTION_CHARACTERS} characters`
  return /[<>]/.test(description) ? 'It has angle brackets, which some hosts refuse' : ''
}

export const descriptionProposal: JobType<ProposalJob, Proposal> = {
  name: 'description-proposal',
  open({ model }, worker, ctx) {
    return async ({ prompt }) => {
      const options = { purpose: 'improve', prompt, schema: PROPOSAL, cleanRoom: true, ephemeral: true }
      const result = await withScratchDir((cwd) =>
        worker.metered(ctx).runAgent({ ...options, cwd, model: model ?? undefined }),
      )
      const { description: answer } = mappingOf(result.answer)
      const description = typeof answer === 'string' ? answer.replace(/\s+/g, ' ').trim() : ''
      const fault = result.outcome === 'success' ? faultOf(description) : UNMEASURED + (result.error ?? result.outcome)
      await worker.send({
        format_version: 1,
        description: fault ? null : description,
        fault: (await ctx.secrets()).mask(fault),
        ...costOf(result),
        replayed: result.replayed === true,
      })
    }
  },
}
