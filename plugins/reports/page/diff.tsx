import type { SkillChange } from '../../../hooks/eval.ts'
import type { EvalResults } from '../../../hooks/results-schema.ts'
import { readDiff, whyAbsent } from './blocks.ts'
import { Card, limited, Notice } from './parts.tsx'
import { legible, Path, Words } from './text.tsx'

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' }

function FileDiff({ change: { path, change, diff, note, inPlugin }, at }: { change: SkillChange; at: number }) {
  const [lines, more] = limited(`diff-${at}`, diff.split('\n'), 200)
  return (
    <article class="entry">
      <h3>
        <Path>{path}</Path> {change === 'unknown' ? 'not compared' : change}
        {inPlugin && ', in the plugin around the skill'}
      </h3>
      {note && (
        <p class="muted">
          <Words>{note}</Words>
        </p>
      )}
      {diff && (
        <pre class="diff">
          {lines.map((line, number) => (
            <span key={number} class={LINE_KINDS[line.charAt(0)]}>
              {line.charAt(0)}
              <bdi>{legible(line.slice(1))}</bdi>
            </span>
          ))}
        </pre>
      )}
      {more}
    </article>
  )
}

export function SkillDiff({ results: { run_id, baseline_ref } }: { results: EvalResults }) {
  if (baseline_ref === null) return <Notice>This eval has no previous version. --baseline-ref adds one.</Notice>
  const changes = readDiff(run_id)
  if (!changes) return <Notice>{whyAbsent(run_id)}</Notice>
  const [shown, more] = limited('changes', changes, 20)
  return (
    <Card title={<Words>{`What changed in the skill since ${baseline_ref}`}</Words>}>
      {changes.length === 0 && <p>The files that the runs were given are the same in both versions.</p>}
      {shown.map((change, at) => (
        <FileDiff key={at} change={change} at={at} />
      ))}
      {more}
    </Card>
  )
}
