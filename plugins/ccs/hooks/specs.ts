// What the user and the model are told about the commands and tools. ccsctl checks the input.
import type { CommandSpec, ToolSpec } from 'claude-code'

export const COMMANDS: CommandSpec[] = [
  {
    name: 'archive',
    description: 'Take this session out of /resume once it closes, or another one now',
    argumentHint: '[ID | list]',
  },
  {
    name: 'unarchive',
    description: 'Cancel /archive, or bring an archived session back',
    argumentHint: '[ID | list]',
  },
]

const text = (description: string) => ({ type: 'string', description })
const flag = (description: string) => ({ type: 'boolean', description })
const oneOf = (...values: string[]) => ({ type: 'string', enum: values })
const count = (description: string) => ({ type: 'integer', minimum: 1, maximum: 20, description })
const fields = (properties: object, ...required: string[]) => ({
  type: 'object',
  properties,
  required,
})

const session = text("The start of a session's id, or its name")
const project = text("Only this project: its path or its folder's name")
const reads = { isReadOnly: true, isConcurrencySafe: true } as const

export const TOOLS: ToolSpec[] = [
  {
    name: 'find',
    description: 'List past Claude Code sessions of all projects by name or title, newest first.',
    inputSchema: fields({
      words: text('Parts of the title; leave out for all named sessions'),
      project,
    }),
    ...reads,
  },
  {
    name: 'search',
    description:
      'Search the full text of past Claude Code sessions in all projects, archived ones included. ' +
      'Gives sessions with snippets, and positions for the show tool.',
    inputSchema: fields(
      {
        query: text('A question or telling words, which are ranked; a "quoted phrase" must occur'),
        project,
        since: text('A date such as 2026-03-01, an age such as 14d, or "last week"'),
        until: text('The same forms as since'),
        file: text('Only sessions that edited this file, folder or glob'),
        branch: text('Only sessions on this git branch'),
        kind: oneOf('title', 'prompt', 'reply', 'tool'),
        limit: count('How many sessions; 8 by default'),
      },
      'query',
    ),
    ...reads,
  },
  {
    name: 'brief',
    description:
      'A short handover of a past session: goal, last prompts, changed files, where it stopped.',
    inputSchema: fields({ session }, 'session'),
    ...reads,
  },
  {
    name: 'show',
    description: 'Read part of a past session: around a search hit, or its end.',
    inputSchema: fields(
      {
        session,
        around: text("A hit's position, from the search tool"),
        match: text('With a position: the words that were searched for'),
        step: {
          type: 'integer',
          minimum: 0,
          description: 'Read on from this step, as a cut output says with --from',
        },
        tools: flag('Include tool inputs and results'),
        last: count('Without a position: how many of the last prompts; 3 by default'),
      },
      'session',
    ),
    ...reads,
  },
  {
    name: 'blame',
    description:
      'Find the past session and the prompt that wrote some lines of a file, or a commit. ' +
      'Use it to learn why code is as it is, then read on with show.',
    inputSchema: fields({
      file: text('A path, with :LINE or :FIRST-LAST for some of its lines'),
      commit: text('Instead of a file: a git revision'),
    }),
    ...reads,
  },
  {
    name: 'ctx_save',
    description:
      "Save key points that the user chose as a snapshot in the project's .ctx-save folder. " +
      'They come back after a compaction. Load the ctx-save skill first.',
    inputSchema: fields(
      {
        title: text('A few words on what the conversation is about'),
        items: {
          type: 'array',
          minItems: 1,
          items: fields(
            {
              category: oneOf(
                'task',
                'finding',
                'decision',
                'bug',
                'change',
                'insight',
                'reference',
                'custom',
              ),
              content: text('One point that can be understood alone'),
              tags: { type: 'array', items: { type: 'string' } },
            },
            'category',
            'content',
          ),
        },
        store: oneOf('markdown', 'sqlite'),
      },
      'title',
      'items',
    ),
  },
  {
    name: 'ctx_facts',
    description: "How full the context is, and this project's default store for snapshots.",
    inputSchema: fields({}),
    ...reads,
  },
  {
    name: 'ctx_find',
    description: "List this project's context snapshots or, given words, search their items.",
    inputSchema: fields({ words: text('Words that an item must hold') }),
    ...reads,
  },
  {
    name: 'ctx_restore',
    description:
      'Read a context snapshot that the user asked for, or what the last compaction dropped.',
    inputSchema: fields({ snapshot: text('An id from ctx_find, or "dropped"') }, 'snapshot'),
    ...reads,
  },
  {
    name: 'export',
    description:
      'Write a session to a local file, with secrets and home paths redacted. Nothing is uploaded.',
    inputSchema: fields({
      session: text('An id or a name; this session by default'),
      output: text('A new file or a folder; ~/session-shares by default'),
      format: {
        ...oneOf('json', 'md', 'html'),
        description: 'Only json, the default, can be imported',
      },
      include_thinking: flag("Keep the model's thinking"),
      include_images: flag('Keep images and documents, which cannot be redacted'),
      dry_run: flag('Only report what would be redacted'),
    }),
  },
  {
    name: 'import',
    description:
      'Add a session that someone exported to this machine. Gives the command that resumes it.',
    inputSchema: fields(
      {
        file: text('The exported .json file'),
        title: text('Its name here'),
        project: text('The directory it belongs to; this project by default'),
      },
      'file',
    ),
  },
]
