let gc: (() => void) | undefined

/** Left to itself, V8 lets tens of megabytes of dead transcript pile up before it looks. */
export async function collectGarbage(): Promise<void> {
  if ('Deno' in globalThis) return
  if (!gc) {
    const [v8, vm] = await Promise.all([import('node:v8'), import('node:vm')])
    v8.setFlagsFromString('--expose-gc')
    // Else the young generation grows to 32 MB in any long command.
    v8.setFlagsFromString('--semi-space-growth-factor=1')
    gc = vm.runInNewContext('gc')
  }
  gc?.()
}
