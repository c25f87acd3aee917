// The API's documents, as far as the view reads them. schema/openapi.yaml describes them in full.

/**
 * @typedef {"pass" | "fail" | "inconclusive"} Verdict
 * @typedef {"new" | "regressed" | "ignored" | "known"} Status
 *
 * @typedef {{required: boolean, signed_in: boolean, name: string | null, project: string | null,
 *   scopes: string[], tokens?: SessionToken[]}} Session
 * @typedef {{id: string, name: string, projects: string[], all_projects: boolean, scopes: string[],
 *   is_proxy: boolean}} SessionToken
 *
 * @typedef {{name: string, base: string | null, repository_url: string | null, open_count: number,
 *   new_count: number, regressed_count: number, fixed_count: number,
 *   ignored_count: number, last_run: BriefRun | null}} BriefProject
 * @typedef {BriefProject & {suites: string[], branches: string[], kinds: string[], rules: Rule[]}} Project
 * @typedef {{type: string, name: string, reason: string | null, actor: string | null, at: string,
 *   until: string | null}} Rule
 * @typedef {{public: boolean,
 *   webhook: {url: string, secret: string, pending: number, last_error: string | null} | null}} Settings
 *
 * @typedef {{id: string, url: string, verdict: Verdict, suite: string | null, branch: string | null,
 *   commit: string | null, base: string | null, is_baseline: boolean, modified: boolean, complete: boolean,
 *   created_at: string, rounds: number, report_count: number, counts: Record<Status, number>,
 *   job_url: string | null, commit_url: string | null, command: string | null,
 *   exit_status: number | null, repeat_of: string | null, used_baseline_file: boolean}} BriefRun
 * @typedef {BriefRun & {races: RunRace[], warnings: string[], problems: string[], programs: string[],
 *   dumps: Dump[], has_log: boolean, is_first: boolean, race_count: number,
 *   undecided_count: number, recent_runs: BriefRun[]}} Run
 *
 * @typedef {{id: string, function: string | null, file: string | null, line: number | null,
 *   column: number | null, expression: string | null, data: string | null, approximate: boolean,
 *   library: string | null, accepted: boolean, url: string | null}} Site
 * @typedef {{run: string, commit: string | null, commit_url: string | null, branch: string | null,
 *   at: string}} Sighting
 * @typedef {{program: string | null, case: string | null, candidates: string[], told_by: string | null,
 *   seed: number | null, command: string | null, on_purpose: boolean}} Test
 * @typedef {{suite: string | null, branch: string | null, hits: number, runs: number}} Rate
 * @typedef {{id: string, url: string, kind: string, title: string, state: "open" | "fixed" | "ignored",
 *   accepted: boolean, quiet: boolean, regressed: boolean, report_count: number, sites: Site[], tests: Test[],
 *   first_seen: Sighting | null, last_seen: Sighting | null, rates: Rate[], recent: number[],
 *   ignored: {reason: string, until: string | null} | null, ignored_by_rule: boolean,
 *   fixed_commit: string | null}} Race
 * @typedef {{races: Race[], next: string | null, counts: Record<string, number>, recent_runs: BriefRun[]}} RaceList
 * @typedef {Race & {status: Status, why: string, run_report_count: number, rounds_hit: number,
 *   undecided: boolean}} RunRace
 *
 * @typedef {{id: string, sites: string[], report_count: number, accepted: boolean, stack_lost: boolean}} Pair
 * @typedef {{run: string, at: string, commit: string | null, branch: string | null, suite: string | null,
 *   report_count: number, status: Status, why: string}} Hit
 * @typedef {{action: string, actor: string | null, at: string, note: string | null, until: string | null,
 *   commit: string | null, run: string | null}} Decision
 * @typedef {Race & {report: Report | null, pair: string | null, pairs: Pair[], programs: string[], hits: Hit[],
 *   offers: {inside: string | null, skip: string[]}, commit_range: {showed: Sighting, lacked: Sighting | null} | null,
 *   history: Decision[], merged: string[], splittable: string[],
 *   grouping: string, command: string | null, cure: string | null,
 *   run?: BriefRun | null, status?: Status | null, why?: string | null, reason?: string | null,
 *   site?: string | null, undecided?: boolean}} RaceDetails
 *
 * @typedef {{kind: string, run: string | null, commit: string | null, program: string | null, cut_off: boolean,
 *   raw: string | null, accesses: Section[], sections: Section[], cycle: string[] | null, notes: string[]}} Report
 * @typedef {{type: string, header: string | null, operation: "read" | "write" | null, atomic: boolean,
 *   size: number | null, thread: string | null, mutex: string | null, locks: {id: string, write: boolean}[],
 *   stack_lost: boolean, frames: Frame[], site: number | null, source: Source | null,
 *   expression: string | null, data: string | null, approximate: boolean}} Section
 * @typedef {{file: string, line: number, approximate: boolean, first_line: number, lines: string[],
 *   column: number | null, end_line: number | null, end_column: number | null,
 *   language: string | null, url: string | null}} Source
 * @typedef {{threads: string[], frames: Frame[], site: number | null, cut_off: boolean}} DumpStack
 * @typedef {{cause: "crash" | "timeout" | "termination", title: string, stacks: DumpStack[]}} Dump
 * @typedef {{function: string | null, symbol: string | null, file: string | null, line: number | null,
 *   module: string | null, offset: string | null, owner: "project" | "dependency" | "stdlib" | "runtime",
 *   library: string | null, inlined: boolean, url: string | null, unresolved: string | null,
 *   approximate?: boolean}} Frame
 */

export {};
