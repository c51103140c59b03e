// Carries commands and tool calls to `ccsctl plugin`, which decides everything (ccsctl/plugin/).
import type { CommandRunInput, CommandRunResult, EngineInterface, Register } from 'claude-code'

import { COMMANDS, TOOLS } from './specs.ts'

type Reminder = { percent: number; seconds: number }
type Answer = {
  text?: string
  context?: string
  failed?: boolean
  runs_skill?: boolean
  question?: { text: string; options: string[]; shown: string[] }
  status?: string
  reminder?: Reminder
}
type CallOptions = { columns?: number; seconds?: number; ifRunning?: boolean; session?: string }

const TOOL_PREFIX = 'mcp__ccs__'

let isInteractive = false
let reminder: Reminder | undefined
const remindedAt = new Map<string, number>()
// Answers can overtake each other, and only the latest call knows the status line.
let calls = 0
let statusCall = 0

// Of the window that /context shows. The model's own can be far larger: 2.1.358 compacts a
// million-token window at 367,000, so 70% of that would never come. A summary sends no request.
async function contextPercent($: EngineInterface): Promise<number | undefined> {
  const { tokens, window, breakdown } = (await $.session.usage({ breakdown: 'summary' })).context
  const room = breakdown?.isAutoCompactEnabled ? breakdown.rawMaxTokens : window
  return tokens === undefined ? undefined : Math.min(Math.floor((100 * tokens) / room), 100)
}

async function call(
  $: EngineInterface,
  name: string,
  input: object = {},
  { columns, seconds = 60, ifRunning, session }: CallOptions = {},
): Promise<Answer> {
  const number = ++calls
  try {
    const stdin = JSON.stringify({
      name,
      input,
      columns,
      session: session ?? (await $.session.id()),
      context_percent: name.includes('ctx') ? await contextPercent($) : undefined,
      model: await $.session.model(),
    })
    const done = await $.process.run(
      [`${$.plugin.root}/scripts/ccsctl`, 'plugin', ...(ifRunning ? ['--if-running'] : [])],
      { stdin, cwd: await $.session.root(), timeoutMs: seconds * 1000 },
    )
    if (done.exitCode !== 0) return { text: done.stderr.trim(), failed: true }
    // What the daemon's first start says. The log draws no line breaks.
    for (const line of done.stderr.split('\n')) if (line) $.ui.log(line)
    const answer: Answer = JSON.parse(done.stdout)
    if (answer.status !== undefined && number > statusCall) {
      statusCall = number
      $.ui.status(answer.status || undefined)
    }
    reminder = answer.reminder ?? reminder
    return answer
  } catch (error) {
    return {
      text: `ccsctl did not answer (${error}); \`ccsctl doctor\` looks into it.`,
      failed: true,
    }
  }
}

// Undefined means that the skill of that name is to run.
async function runCommand(
  $: EngineInterface,
  name: string,
  e: CommandRunInput,
): Promise<CommandRunResult | undefined> {
  const options = isInteractive ? { columns: e.presentation.columns } : {}
  let answer = await call($, `/${name}`, { words: e.args }, options)
  if (answer.question) {
    const { text, options: labels, shown } = answer.question
    // Dismissed, or no one is there to ask: the first answer says how to go on.
    const chosen = await $.ui.ask(text, labels).catch(() => '')
    if (chosen)
      answer = await call($, `/${name}`, { words: e.args, answer: chosen, shown }, options)
  }
  if (answer.runs_skill) return undefined
  return {
    text: answer.text ?? '',
    isTextDisplayOnly: true,
    exitCode: answer.failed ? 1 : 0,
    ...(answer.context ? { context: [answer.context] } : {}),
  }
}

async function runTool($: EngineInterface, e: { tool: string }) {
  const answer = await call($, e.tool.slice(TOOL_PREFIX.length), e, { seconds: 600 })
  return answer.failed ? { deny: answer.text ?? '' } : { result: answer.text ?? '' }
}

// It needs no process, so it can run between tool calls.
async function remind($: EngineInterface) {
  if (!reminder?.percent) return
  const percent = await contextPercent($)
  if (percent === undefined || percent < reminder.percent) return
  const [session, now] = [await $.session.id(), await $.clock.now()]
  if (now - (remindedAt.get(session) ?? -Infinity) < reminder.seconds * 1000) return
  remindedAt.set(session, now)
  $.ui.log(`The context is ${percent}% full. /ctx-save keeps what matters through compaction.`)
}

// Not awaited: the client never waits for the status line.
function refresh($: EngineInterface, options: CallOptions = {}) {
  call($, 'status', {}, { ifRunning: !isInteractive, ...options })
    .then(() => remind($))
    .catch(() => {})
}

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    isInteractive = e.isInteractive
    // A name that another plugin holds is refused, which must not cost us the others.
    for (const command of COMMANDS) {
      await $.command.register(command).catch(error => $.ui.log(`No /${command.name}: ${error}`))
    }
    for (const tool of TOOLS) await $.tool.register(tool)
    refresh($)
    return next(e)
  })

  on('classic.SessionStart', async ($, e, next) => {
    if (e.source !== 'startup') refresh($, { session: e.session_id })
    const result = await next(e)
    if (e.source !== 'compact') return result
    // `ccsctl hook` gives up on a daemon that is slow or still starting; saved items must not.
    const given = result.additionalContext ?? []
    const { context } = await call($, 'recall', { given }, { seconds: 3, session: e.session_id })
    return context ? { ...result, additionalContext: [...given, context] } : result
  })

  on('session.end', ($, e, next) => {
    statusCall = ++calls
    $.ui.status(undefined) // it would outlive /clear
    return next(e)
  })

  on('session.measure', ($, e, next) => {
    refresh($, { ifRunning: true }) // another terminal may have marked this session
    return next(e)
  })

  on('classic.PostToolBatch', ($, e, next) => {
    remind($).catch(() => {})
    return next(e)
  })

  on('command.run', { command: ['archive', 'unarchive', 'ccs:ctx-save'] }, async ($, e, next) => {
    return (await runCommand($, e.command.replace('ccs:', ''), e)) ?? next(e)
  })

  on('skill.prompt', { skill: 'ccs:ctx-save' }, async ($, e, next) => {
    const [{ text }, facts] = [await next(e), await call($, 'ctx-save facts')]
    return { text: `${text}\n\n## Now\n\n${facts.text}` }
  })

  on('tool.call', { tool: /^mcp__ccs__(find|search|brief|show|blame|ctx_\w+)$/ }, ($, e) => runTool($, e))
  // These write outside the project, so they come after the client's permission check.
  on('tool.run', { tool: /^mcp__ccs__(export|import)$/ }, ($, e) => runTool($, e))
}
