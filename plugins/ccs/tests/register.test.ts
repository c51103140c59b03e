// The TypeScript alone, with ccsctl stubbed. tests/e2e/test_plugin.py runs the whole.
import type { On } from 'claude-code'
import { expect, mock, test } from 'claude-code/testing'
import type { Engine } from 'claude-code/testing'

import { TOOLS } from '../hooks/specs.ts'

const REMINDER = { status: '', reminder: { percent: 70, seconds: 300 } }

// `answer` gives what `ccsctl plugin` prints, or a string for its failure.
async function start($: Engine, on: On, answer: (call: any) => object | string) {
  const clock = mock.clock(on)
  const client = {
    clock,
    session: 'first',
    percent: 10,
    runs: [] as { argv: readonly string[]; call: any }[],
    status: undefined as string | undefined,
    logged: [] as string[],
  }
  on('session.id', () => ({ value: client.session }))
  on('session.version', () => ({ value: { version: '2.1.1000' } }))
  on('session.root', () => ({ value: '/project' }))
  on('session.model', () => ({ value: 'model' }))
  on('session.usage', () => {
    const breakdown = { isAutoCompactEnabled: true, rawMaxTokens: 400 }
    return { value: { context: { window: 1000, tokens: client.percent * 4, breakdown } } } as any
  })
  on('command.register', (_, e) => ({ value: { command: e.name } }) as any)
  on('tool.register', (_, e) => ({ value: { tool: e.name } }) as any)
  on('ui.status', (_, e) => ((client.status = e.text), { value: undefined }))
  on('ui.log', (_, e) => (client.logged.push(e.text), { value: undefined }))
  on('process.run', (_, e) => {
    const call = JSON.parse(e.init?.stdin ?? '')
    client.runs.push({ argv: e.argv, call })
    const reply = answer(call)
    const done =
      typeof reply === 'string'
        ? { exitCode: 127, stdout: '', stderr: reply }
        : { exitCode: 0, stdout: JSON.stringify(reply), stderr: '' }
    return { value: { ...done, isStdoutTruncated: false, isStderrTruncated: false } }
  })
  on('session.start', (_, e) => ({ cwd: e.cwd }))
  on('session.end', (_, e) => ({ sessionId: e.sessionId }))
  on('classic.PostToolBatch', () => ({}))
  await $.session.start({ cwd: '/project', surface: 'terminal', isInteractive: true })
  await clock.advance(1)
  return client
}

const presentation = { isFullscreen: false, columns: 80 }
const type = ($: Engine, command: string, args = '') =>
  $.command.run({ command, args, origin: { kind: 'composer' }, presentation })

test('what was typed goes on stdin, and the answer stays out of the context', async ($, on) => {
  const client = await start($, on, () => ({ text: 'done' }))
  const words = '--all; rm x'
  expect(await type($, 'archive', words)).toMatchObject({ text: 'done', isTextDisplayOnly: true })
  expect(client.runs.at(-1)?.argv.slice(1)).toEqual(['plugin'])
  expect(client.runs.at(-1)?.call).toMatchObject({ name: '/archive', input: { words } })
})

test('the status line ends with its session', async ($, on) => {
  const client = await start($, on, () => ({ status: 'pending' }))
  expect(client.status).toBe('pending')
  await $.session.end({ reason: 'clear', sessionId: 'first', resume: { id: 'first' } })
  expect(client.status).toBeUndefined()
})

test('a missing ccsctl is explained to the user and to the model', async ($, on) => {
  await start($, on, () => 'install it')
  expect(await type($, 'unarchive')).toMatchObject({ text: 'install it', exitCode: 1 })
  expect(JSON.stringify(await $.tool.call({ tool: 'mcp__ccs__find' }))).toContain('install it')
})

test("the model's input cannot change who asks", async ($, on) => {
  const client = await start($, on, () => ({ text: 'found' }))
  const input = { session: 'another', name: '/archive' }
  await $.tool.call({ tool: 'mcp__ccs__brief', ...input })
  expect(client.runs.at(-1)?.call).toMatchObject({ name: 'brief', session: 'first', input })
})

test('the reminder has a cooldown for each session, and starts no process', async ($, on) => {
  const client = await start($, on, () => REMINDER)
  const { clock } = client
  const remindersAt = async (percent: number) => {
    client.percent = percent
    await $.classic.PostToolBatch({ tool_calls: [] })
    await clock.advance(0)
    return client.logged.length
  }
  expect([await remindersAt(69), await remindersAt(70), await remindersAt(90)]).toEqual([0, 1, 1])
  await clock.advance(299_000)
  expect(await remindersAt(90)).toBe(1)
  await clock.advance(1_000)
  expect(await remindersAt(90)).toBe(2)
  client.session = 'second'
  expect(await remindersAt(90)).toBe(3)
  expect(client.runs.length).toBe(1)
})

test('each tool that needs no permission is served', async ($, on) => {
  await start($, on, call => ({ text: `ran ${call.name}` }))
  for (const { name } of TOOLS.filter(tool => !['export', 'import'].includes(tool.name))) {
    const answer = await $.tool.call({ tool: `mcp__ccs__${name}` } as any)
    expect(JSON.stringify(answer)).toContain(`ran ${name}`)
  }
})
