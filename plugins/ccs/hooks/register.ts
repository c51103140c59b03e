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
// Before it there is no `tool.run` event, and a command's text may go to the model.
const FULL_VERSION = '2.1.326'
// They write outside the project, so they run after Claude Code's permission check.
const CHECKED_TOOLS = ['export', 'import']
// A tool that each skill needs, and what to type in a terminal when that tool is off.
const SKILLS: Record<string, { tool: string; instead: string }> = {
  'ctx-save': { tool: 'ctx_save', instead: '`ccsctl ctx save`' },
  'find-session': { tool: 'search', instead: '`ccsctl search WORDS`' },
  'session-share': { tool: 'export', instead: '`ccsctl export` or `ccsctl import`' },
}

let isInteractive = false
let isOld = false
let runsCheckedTools = false
const toolOffBecause = new Map<string, string>()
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
    return { text: explain(error), failed: true }
  }
}

// The refusals of an organisation's guard speak of policy. They stand.
function explain(error: unknown): string {
  return /process\.run: .*policy/.test(String(error))
    ? `Your organisation's guard in Claude Code refused this, so nothing was done (${error}). ` +
        'It refuses any call that mentions a settings file. The user can run ccsctl in a terminal.'
    : `ccsctl did not answer (${error}); \`ccsctl doctor\` looks into it.`
}

function show($: EngineInterface, { text = '', context, failed }: Answer): CommandRunResult {
  const result = { exitCode: failed ? 1 : 0, ...(context ? { context: [context] } : {}) }
  if (!(isOld && isInteractive)) return { ...result, text, isTextDisplayOnly: true }
  // The log never reaches the model. It is no Markdown, so it needs no code fence.
  const lines = text.replace(/^\n(`{3,})\n([^]*)\n\1$/, '$2').split('\n')
  for (const line of lines) $.ui.log(line || ' ')
  return result
}

function whySkillIsOff(name: string): Answer | undefined {
  const reason = toolOffBecause.get(SKILLS[name].tool)
  if (!reason) return undefined
  const text = `/${name} is off: ${reason}. In a terminal, use ${SKILLS[name].instead}.`
  return { text, failed: true }
}

async function registerTools($: EngineInterface) {
  for (const tool of TOOLS) {
    const turnOff = (reason: string) => toolOffBecause.set(tool.name, reason)
    if (CHECKED_TOOLS.includes(tool.name) && !runsCheckedTools) {
      turnOff(`it needs Claude Code ${FULL_VERSION}, and \`ccsctl install\` after that update`)
    } else {
      await $.tool.register(tool).catch(error => turnOff(`its tools were refused (${error})`))
    }
  }
}

async function runCommand($: EngineInterface, name: string, e: CommandRunInput): Promise<Answer> {
  const options = isInteractive ? { columns: e.presentation.columns } : {}
  let answer = await call($, `/${name}`, { words: e.args }, options)
  if (answer.question) {
    const { text, options: labels, shown } = answer.question
    // Dismissed, or no one is there to ask: the first answer says how to go on.
    const chosen = await $.ui.ask(text, labels).catch(() => '')
    if (chosen)
      answer = await call($, `/${name}`, { words: e.args, answer: chosen, shown }, options)
  }
  return answer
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

// Not awaited: Claude Code never waits for the status line.
function refresh($: EngineInterface, options: CallOptions = {}) {
  call($, 'status', {}, { ifRunning: !isInteractive, ...options })
    .then(() => remind($))
    .catch(() => {})
}

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    isInteractive = e.isInteractive
    const { version } = await $.session.version()
    isOld = version.localeCompare(FULL_VERSION, 'en', { numeric: true }) < 0
    // A name that another plugin holds is refused, which must not cost us the others.
    for (const command of COMMANDS) {
      await $.command.register(command).catch(error => $.ui.log(`No /${command.name}: ${error}`))
    }
    await registerTools($)
    refresh($)
    return next(e)
  })

  // An organisation's guard skips this, `classic.PostToolBatch` and `skill.prompt`.
  on('classic.SessionStart', ($, e, next) => {
    if (e.source !== 'startup') refresh($, { session: e.session_id })
    return next(e)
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
    const name = e.command.replace('ccs:', '')
    const answer = await runCommand($, name, e)
    const shown = answer.runs_skill ? whySkillIsOff(name) : answer
    return shown ? show($, shown) : next(e)
  })

  on('command.run', { command: ['ccs:find-session', 'ccs:session-share'] }, ($, e, next) => {
    const shown = whySkillIsOff(e.command.replace('ccs:', ''))
    return shown ? show($, shown) : next(e)
  })

  on('skill.prompt', { skill: 'ccs:ctx-save' }, async ($, e, next) => {
    const [{ text }, facts] = [await next(e), await call($, 'ctx_facts')]
    return { text: `${text}\n\n## Now\n\n${facts.text}` }
  })

  on('tool.call', { tool: /^mcp__ccs__(find|search|brief|show|blame|ctx_\w+)$/ }, ($, e) =>
    runTool($, e),
  )
  // An older Claude Code rejects a module that names this event, so for one of those
  // `ccsctl install` leaves out the lines that end in "newer only".
  on('tool.run', { tool: /^mcp__ccs__(export|import)$/ }, ($, e) => runTool($, e)) // newer only
  runsCheckedTools = true // newer only
}
