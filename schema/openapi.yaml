openapi: 3.0.3
info:
  title: racebook
  version: "1"
  license: {name: MIT}
  description: >-
    Every route of racebook-server; docs/api.md tells how they fit together. Ids are strings, times
    are ISO 8601 in UTC, and what is not known is null. `x-access` names the scopes of which a token
    needs one: `triage` includes `read`, and `admin` includes all. `anyone` needs no token, and
    `socket` routes are served only on the data folder's Unix socket.
security: [{bearer: []}, {cookie: []}, {}]

paths:
  /api/v1/projects/{project}/runs:
    parameters: [$ref: "#/components/parameters/project"]
    post:
      summary: Upload a log and get its verdict
      description: The first upload creates the project. The same log again is judged afresh and counted once.
      tags: [upload]
      x-access: upload
      parameters:
        - $ref: "#/components/parameters/branch"
        - $ref: "#/components/parameters/suite"
        - {name: commit, in: query, schema: {type: string}}
        - {name: base, in: query, schema: {type: string}, description: The baseline branch.}
        - {name: allow_empty, in: query, schema: {type: boolean}, description: Lets a log with no TSan text pass.}
        - $ref: "#/components/parameters/format"
      requestBody:
        description: A log as UTF-8 or UTF-16 text, plain or compressed with gzip or zstd.
        content: &bytes {application/octet-stream: {schema: {type: string, format: binary}}}
      responses: &run
        "200": {$ref: "#/components/responses/Run"}
        default: &error {$ref: "#/components/responses/Error"}
    get:
      summary: List runs, the newest first
      tags: [browse]
      x-access: read
      parameters:
        - $ref: "#/components/parameters/branch"
        - $ref: "#/components/parameters/suite"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunList"}}}
        default: *error

  /api/v1/projects/{project}/uploads:
    parameters: [$ref: "#/components/parameters/project"]
    post:
      summary: Begin an upload with a bundle
      tags: [upload]
      x-access: upload,triage
      requestBody:
        description: One line of JSON (the schema Envelope), then the bytes of its parts in order.
        content: *bytes
      responses:
        "200":
          description: The upload's id, and what the server lacks.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Missing"
                  - {type: object, required: [upload], properties: {upload: {type: string}}}
        default: *error

  /api/v1/projects/{project}/uploads/{id}/finish:
    parameters: &project_and_id
      - $ref: "#/components/parameters/project"
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      parameters: &answered
        - name: answered
          in: query
          schema: {type: integer, minimum: 0}
          description: How many replies with `missing` the client has had. If the server has sent more, it repeats the last.
      summary: Judge and store the run
      description: After 404, begin the upload again.
      tags: [upload]
      x-access: upload
      responses:
        "200":
          description: What is still missing, or the run once it is durable.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Missing"
                  - type: object
                    required: [run, verdict]
                    properties: {run: {type: string}, verdict: {$ref: "#/components/schemas/Verdict"}}
        default: *error

  /api/v1/projects/{project}/uploads/{id}/preview:
    parameters: *project_and_id
    post:
      parameters: *answered
      summary: Group the reports without storing a run
      tags: [upload]
      x-access: upload
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                race: {type: string, description: The id of a race whose report is wanted if it showed.}
      responses:
        "200":
          description: What is still missing, or the counts and the stored races that showed.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Missing"
                  - type: object
                    required: [site_count, report_count, races]
                    properties:
                      site_count: {type: integer}
                      report_count: {type: integer}
                      races: &texts {type: array, items: {type: string}}
                      on_purpose: {type: array, items: {type: string}, description: "The races that tests which race on purpose showed. Those reports count only here."}
                      in_test: {type: array, items: {type: string}, description: "The names of those tests, by the rules in force."}
                      race:
                        description: The race that was asked for, if it showed.
                        type: object
                        properties:
                          report: {$ref: "#/components/schemas/Report"}
                          tests: {type: array, items: {$ref: "#/components/schemas/Test"}}
                      problems: *texts
                      dumps: {type: array, items: {$ref: "#/components/schemas/Dump"}}
        default: *error

  /api/v1/projects/{project}/uploads/{id}/baseline:
    parameters: *project_and_id
    post:
      parameters: *answered
      summary: Carry a decision into a baseline file
      description: The bundle holds a tree, the file so far if there is one, and no log.
      tags: [triage]
      x-access: triage
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                action: {type: string, enum: [accept, unaccept, ignore, resolve, reopen, rules], default: accept}
                races: *texts
                run: {type: string, description: "Without `races`, its failing reports. By default the last run."}
                note: {type: string}
                until: {type: string, format: date, description: For `ignore`.}
                commit: {type: string, description: For `resolve`.}
                prune: {type: boolean, description: "Drops the races that are fixed, and moves all anchors."}
                rule_type: {type: string, description: For `rules`. The file also gets the rules that none has had.}
                dropped_rules: *texts
      responses:
        "200":
          description: What is still missing, or the races that changed and the file's new text.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Missing"
                  - type: object
                    allOf: [$ref: "#/components/schemas/RaceList"]
                    required: [baseline, added, removed, pruned, site_count, warnings]
                    properties:
                      baseline: {type: string}
                      added: {type: integer}
                      removed: {type: integer}
                      pruned: {type: integer}
                      site_count: {type: integer}
                      warnings: *texts
        default: *error

  /api/v1/projects/{project}/uploads/{id}/mirror:
    parameters: *project_and_id
    post:
      parameters: *answered
      summary: Make the project's races agree with a baseline file
      description: The bundle holds a tree, the file and no log. The client does this for local data only.
      tags: [triage]
      x-access: triage
      responses:
        "200":
          description: What is still missing, or that it is done.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Missing"
                  - {type: object, required: [mirrored], properties: {mirrored: {type: boolean}}}
        default: *error

  /api/v1/projects/{project}/uploads/{id}/result:
    parameters: *project_and_id
    get:
      summary: The run of a finished upload
      description: It answers for a while after `finish`, so that an upload token can read its own run.
      tags: [upload]
      x-access: upload
      parameters: [$ref: "#/components/parameters/format"]
      responses: *run

  /api/v1/projects/{project}/sources/{hash}:
    parameters:
      - $ref: "#/components/parameters/project"
      - {name: hash, in: path, required: true, schema: {type: string}, description: What `b2sum -l 128` prints.}
    put:
      summary: Store a source file
      tags: [upload]
      x-access: upload,triage
      requestBody: {content: *bytes}
      responses: &stored
        "200":
          description: How many files came.
          content:
            application/json: {schema: {type: object, required: [stored], properties: {stored: {type: integer}}}}
        default: *error

  /api/v1/projects/{project}/sources:
    parameters: [$ref: "#/components/parameters/project"]
    post:
      summary: Store many source files
      tags: [upload]
      x-access: upload,triage
      requestBody:
        description: For each file, the line `HASH SIZE` and then its bytes.
        content: *bytes
      responses: *stored

  /api/v1/projects/{project}/binaries/{build_id}:
    parameters: &project_and_build
      - $ref: "#/components/parameters/project"
      - $ref: "#/components/parameters/build_id"
    put:
      summary: Store an ELF file
      description: Reports that were uploaded before gain its symbols.
      tags: [upload]
      x-access: upload
      parameters: [{name: name, in: query, schema: {type: string}, description: The file's name.}]
      requestBody: {content: *bytes}
      responses:
        "200":
          description: It is stored.
          content:
            application/json:
              schema:
                type: object
                required: [build_id, runs_updated, warnings]
                properties: {build_id: {type: string}, runs_updated: {type: integer}, warnings: *texts}
        default: *error

  /api/v1/projects/{project}/binaries/{build_id}/sources:
    parameters: *project_and_build
    put:
      summary: Say which source files a stored build has
      description: The body lists a checkout's files as a bundle's tree does. Those that the build names are served by debuginfod.
      tags: [upload]
      x-access: upload
      requestBody: {content: *bytes}
      responses:
        "200":
          description: How many of the files it names, and those of them to send.
          content:
            application/json:
              schema:
                type: object
                required: [source_count, missing]
                properties:
                  source_count: {type: integer}
                  missing:
                    type: object
                    properties:
                      sources: {type: array, items: {type: object, properties: {path: {type: string}, hash: {type: string}}}}
        default: *error

  /api/v1/projects:
    get:
      summary: List the projects that the caller may read
      tags: [browse]
      x-access: read
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [projects]
                properties: {projects: {type: array, items: {$ref: "#/components/schemas/BriefProject"}}}
        default: *error

  /api/v1/projects/{project}:
    parameters: [$ref: "#/components/parameters/project"]
    get:
      summary: One project
      tags: [browse]
      x-access: read
      responses:
        "200":
          description: With its rules, and the values that lists can be filtered by.
          content: {application/json: {schema: {$ref: "#/components/schemas/Project"}}}
        default: *error
    delete:
      summary: Delete a project with its runs, races, sources and binaries
      tags: [operate]
      x-access: admin
      parameters: [$ref: "#/components/parameters/dry_run"]
      responses:
        "200":
          description: What went.
          content:
            application/json:
              schema:
                type: object
                required: [project, deleted, run_count, race_count, binary_count, revoked_token_count]
                properties:
                  project: {type: string}
                  deleted: &deleted {type: boolean, description: False for a dry run.}
                  run_count: {type: integer}
                  race_count: {type: integer}
                  binary_count: {type: integer}
                  revoked_token_count: {type: integer, description: Those that were for no other project.}
        default: *error

  /api/v1/projects/{project}/races:
    parameters: [$ref: "#/components/parameters/project"]
    get:
      summary: List races
      tags: [browse]
      x-access: read
      parameters:
        - name: q
          in: query
          schema: {type: string, maxLength: 3000}
          description: >-
            Words, each of which must be in the race's id, title, functions, files, data or tests, in any case of
            ASCII letters. FILE:LINE asks for a site at that line. A merged race's id finds the survivor.
        - name: state
          in: query
          schema: {type: string, enum: [all, open, new, regressed, quiet, fixed, ignored], default: all}
          description: "`new` is open and not accepted. `quiet` is open and missed since its code changed."
        - name: overview
          in: query
          schema: {type: boolean, default: false}
          description: Adds `counts` and `recent_runs`.
        - {name: kind, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/branch"
        - $ref: "#/components/parameters/suite"
        - name: sort
          in: query
          schema: {type: string, enum: [last_seen, first_seen, reports], default: last_seen}
          description: The latest or the most come first.
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/RaceList"}}}
        default: *error

  /api/v1/projects/{project}/races/{id}:
    parameters: *project_and_id
    get:
      summary: One race with its details
      description: The id of a merged race, or the start of only one race's id, leads to the survivor.
      tags: [browse]
      x-access: read
      parameters:
        - {name: pair, in: query, schema: {type: string}, description: The pair whose report is shown.}
        - {name: run, in: query, schema: {type: string}, description: "Shows the race as this run had it, if it did."}
      responses:
        "200":
          description: The race.
          content: {application/json: {schema: {$ref: "#/components/schemas/RaceDetails"}}}
        default: *error

  /api/v1/projects/{project}/runs/{id}:
    parameters: *project_and_id
    get:
      summary: One run, in any format
      description: The id may be `latest`.
      tags: [browse]
      x-access: read
      parameters: [$ref: "#/components/parameters/format"]
      responses: *run
    delete:
      summary: Delete a run, and forget what only it showed
      description: The id may not be `latest`. docs/hosting.md says what goes and what stays.
      tags: [operate]
      x-access: admin
      parameters: [$ref: "#/components/parameters/dry_run"]
      responses:
        "200":
          description: What went.
          content:
            application/json:
              schema:
                type: object
                required: [run, deleted, forgotten_count, lost_decisions, warnings]
                properties:
                  run: {type: string}
                  deleted: *deleted
                  forgotten_count: {type: integer, description: The races that no other run has shown.}
                  lost_decisions:
                    type: array
                    description: What people had decided about the races, sites and pairs that went.
                    items:
                      type: object
                      required: [race, title, actions]
                      properties:
                        race: {type: string}
                        title: {type: string}
                        actions: {type: array, items: {type: string}}
                  warnings: {type: array, items: {type: string}}
        default: *error

  /api/v1/projects/{project}/runs/{id}/log:
    parameters: *project_and_id
    get:
      summary: A run's logs, one after the other
      tags: [browse]
      x-access: read
      responses: &text
        "200": {description: UTF-8 text., content: {text/plain: {schema: {type: string}}}}
        default: *error

  /api/v1/projects/{project}/suppressions:
    parameters: [$ref: "#/components/parameters/project"]
    get:
      summary: A TSan suppression file for what the project ignores
      tags: [browse]
      x-access: read
      responses:
        "200":
          description: The file, and where its rules hide more than their races.
          content:
            application/json:
              schema: {type: object, required: [text, warnings], properties: {text: {type: string}, warnings: *texts}}
        default: *error

  /api/v1/projects/{project}/triage:
    parameters: [$ref: "#/components/parameters/project"]
    post:
      summary: Decide about races
      description: The history names the token, or else the header Racebook-Actor.
      tags: [triage]
      x-access: triage
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [action]
              properties:
                action: {type: string, enum: [accept, unaccept, ignore, resolve, reopen, note, merge, split]}
                races: *texts
                run: {type: string, description: "For accept: the failing reports of this run. With neither, the last run."}
                branch: {type: string, description: "For accept: the last run of this branch, if it has one."}
                sites: {type: array, items: {type: string}, description: "For accept: only these sites of the races."}
                pairs: {type: array, items: {type: string}, description: "For accept: only these pairs of the races."}
                note: {type: string, description: Required for ignore.}
                until: {type: string, format: date, description: "For ignore, which ends as this day begins in UTC."}
                commit:
                  type: string
                  description: >-
                    For resolve: the fix's id or the start of it. By default the baseline's tip, or if that has no
                    fix yet, the first commit that has one.
                edit: {type: boolean, description: "For ignore: change the date and reason of what is ignored, and ignore nothing more."}
                site: {type: string, description: For split.}
                key:
                  type: string
                  maxLength: 255
                  description: Any random text. For a day, the same body with the same key gets the same answer and changes nothing.
      responses:
        "200":
          description: The races that changed. The warnings name those that were passed over.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/RaceList"
                  - {type: object, required: [warnings], properties: {warnings: *texts}}
        default: *error

  /api/v1/projects/{project}/rules:
    parameters: [$ref: "#/components/parameters/project"]
    post:
      summary: Add or remove a rule
      description: "`skip` looks through a helper when finding sites, and regroups. `inside` ignores a library's own races, and `in_test` those of a test."
      tags: [triage]
      x-access: triage
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [type, name]
              properties:
                type: {type: string, enum: [skip, inside, in_test]}
                name: {type: string}
                reason: {type: string}
                until: {type: string, format: date}
                remove: {type: boolean}
      responses:
        "200":
          description: All of the project's rules.
          content:
            application/json:
              schema: {type: object, required: [rules], properties: {rules: {$ref: "#/components/schemas/Rules"}}}
        default: *error

  /api/v1/projects/{project}/debuginfod/buildid/{build_id}/debuginfo:
    parameters: *project_and_build
    get:
      summary: A binary's debugging information
      tags: [debuginfod]
      x-access: read
      responses: &file
        "200": {description: The bytes., content: *bytes}
        default: *error

  /api/v1/projects/{project}/debuginfod/buildid/{build_id}/executable:
    parameters: *project_and_build
    get: {summary: A binary, tags: [debuginfod], x-access: read, responses: *file}

  /api/v1/projects/{project}/debuginfod/buildid/{build_id}/section/{name}:
    parameters:
      - $ref: "#/components/parameters/project"
      - $ref: "#/components/parameters/build_id"
      - {name: name, in: path, required: true, schema: {type: string}}
    get: {summary: One section of a binary, tags: [debuginfod], x-access: read, responses: *file}

  /api/v1/projects/{project}/debuginfod/buildid/{build_id}/source/{path}:
    parameters:
      - $ref: "#/components/parameters/project"
      - $ref: "#/components/parameters/build_id"
      - {name: path, in: path, required: true, schema: {type: string}, description: It may hold slashes.}
    get: {summary: A source file that a binary names, tags: [debuginfod], x-access: read, responses: *file}

  /api/v1/projects/{project}/settings:
    parameters: [$ref: "#/components/parameters/project"]
    get:
      summary: A project's settings
      tags: [operate]
      x-access: admin
      responses: &settings
        "200":
          description: All of them.
          content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
        default: *error
    post:
      summary: Change the settings that the body names
      tags: [operate]
      x-access: admin
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {public: {type: boolean}, webhook: &text_or_null {type: string, nullable: true}}}
      responses: *settings

  /api/v1/projects/{project}/rename:
    parameters: [$ref: "#/components/parameters/project"]
    post:
      summary: Rename a project
      description: Its tokens follow it. The answer is 409 if another project has the name.
      tags: [operate]
      x-access: admin
      requestBody:
        content: {application/json: {schema: {type: object, required: [name], properties: {name: {type: string}}}}}
      responses:
        "200":
          description: Its new name.
          content: {application/json: {schema: {type: object, required: [project], properties: {project: {type: string}}}}}
        default: *error

  /api/v1/session:
    get:
      summary: Who the caller is
      tags: [operate]
      x-access: anyone
      responses: &session
        "200":
          description: The session.
          content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
        default: *error
    post:
      summary: Add a token to the browser's session, which sets a new cookie
      tags: [operate]
      x-access: anyone
      requestBody:
        content: &token {application/json: {schema: {type: object, required: [token], properties: {token: {type: string}}}}}
      responses: *session
    delete: {summary: Sign out of all the session's tokens, tags: [operate], x-access: anyone, responses: *session}

  /api/v1/admin/listen:
    post:
      summary: Serve TCP too
      tags: [operate]
      x-access: socket
      requestBody:
        content: {application/json: {schema: {type: object, required: [address], properties: {address: {type: string}}}}}
      responses:
        "200":
          description: The address that it serves.
          content: {application/json: {schema: {type: object, required: [url], properties: {url: {type: string}}}}}
        default: *error

  /api/v1/admin/tokens:
    get:
      summary: List tokens
      tags: [operate]
      x-access: socket
      parameters: [{name: project, in: query, schema: {type: string}}]
      responses:
        "200":
          description: Without their secrets.
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties: {tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}}
        default: *error
    post:
      summary: Create a token
      tags: [operate]
      x-access: socket
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [scope]
              properties:
                project: {type: string}
                projects: {type: array, items: {type: string}}
                all_projects: {type: boolean, description: In place of named ones.}
                person_header: {type: string, description: "For a proxy: the header in which it names the person."}
                scope: {type: string, description: Scopes with commas between them.}
                name: {type: string}
      responses:
        "200":
          description: The token, which is shown only now.
          content:
            application/json:
              schema:
                type: object
                required: [token]
                properties:
                  token: {type: string}
                  created_projects: {type: array, items: {type: string}, description: Left out if there are none.}
        default: *error

  /api/v1/admin/revoke:
    post:
      summary: Revoke a token, given as itself or by its id
      tags: [operate]
      x-access: socket
      requestBody: {content: *token}
      responses:
        "200":
          description: Its id.
          content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: string}}}}}
        default: *error

  /api/v1/admin/regroup:
    post:
      summary: Derive races again from the stored logs
      tags: [operate]
      x-access: socket
      requestBody:
        content: {application/json: {schema: {type: object, properties: {project: {type: string}}}}}
      responses:
        "200":
          description: How much was read.
          content:
            application/json:
              schema: {type: object, required: [runs, reports], properties: {runs: {type: integer}, reports: {type: integer}}}
        default: *error

  /api/v1/admin/retention:
    post:
      summary: Set the limits that the body names, and apply all limits
      tags: [operate]
      x-access: socket
      requestBody:
        content:
          application/json: {schema: {type: object, properties: {keep_days: {type: integer}, max_bytes: {type: integer}}}}
      responses:
        "200":
          description: The limits (0 is none), the folder's size, and how many things were removed.
          content:
            application/json:
              schema:
                type: object
                required: [keep_days, max_bytes, bytes, removed]
                properties:
                  keep_days: {type: integer}
                  max_bytes: {type: integer}
                  bytes: {type: integer}
                  removed: {type: object, additionalProperties: {type: integer}}
        default: *error

  /healthz:
    get:
      summary: Whether the database works
      tags: [operate]
      x-access: anyone
      responses:
        "200":
          description: It does. Otherwise the answer is 503.
          content:
            application/json: {schema: {type: object, required: [status], properties: {status: {type: string, enum: [ok]}}}}
        default: *error

  /metrics:
    get: {summary: Metrics for Prometheus, tags: [operate], x-access: read, responses: *text}

  /{file}:
    parameters: [{name: file, in: path, required: true, schema: {type: string}, description: It may hold slashes.}]
    get:
      summary: The web view's files; the page itself is at /
      tags: [operate]
      x-access: anyone
      responses:
        "200": {description: The file., content: {"*/*": {schema: {type: string}}}}
        default: *error

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    cookie:
      type: apiKey
      in: cookie
      name: racebook_session
      description: >-
        From POST /api/v1/session, which adds a suffix of its own to this name. A write also needs the header
        `Racebook-Request: 1`.

  parameters:
    project: {name: project, in: path, required: true, schema: {type: string}, example: owner/repo}
    build_id: {name: build_id, in: path, required: true, schema: {type: string}, description: In lower-case hex.}
    branch: {name: branch, in: query, schema: {type: string}}
    suite: {name: suite, in: query, schema: {type: string}}
    limit:
      name: limit
      in: query
      schema: {type: integer, minimum: 1, default: 50}
      description: A page has 1,000 at most.
    dry_run: {name: dry_run, in: query, schema: {type: boolean}, description: Only say what would go.}
    cursor: {name: cursor, in: query, schema: {type: string}, description: The `next` of the page before.}
    format:
      name: format
      in: query
      schema: {type: string, enum: [json, summary, html, sarif, junit, codequality, markdown, annotations], default: json}

  responses:
    Error:
      description: A refusal. 503 comes with Retry-After.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Run:
      description: The run in the format that was asked for (docs/formats.md).
      content:
        application/json:
          schema:
            oneOf:
              - $ref: "#/components/schemas/Run"
              - {type: array, items: {type: object}, description: GitLab's Code Quality report.}
        application/sarif+json: {schema: {type: object}}
        application/xml: {schema: {type: string}}
        text/html: {schema: {type: string}}
        text/markdown: {schema: {type: string}}
        text/plain: {schema: {type: string}}

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            code:
              type: string
              enum: [invalid, unauthorized, forbidden, not_found, conflict, too_large, busy, storage, system]
            message: {type: string}

    Verdict: {type: string, enum: [pass, fail, inconclusive]}

    Judgement:
      description: What the gate said of a report, or of the report that gave a race its status.
      type: object
      properties:
        status: {type: string, enum: [new, regressed, ignored, known]}
        why: {type: string, description: In one or two sentences.}
        reason: {type: string, description: The same as a name.}
        rule: {type: string, description: How a frame was found to be a stored site.}
        site: {type: string, nullable: true, description: The id of the site that decided.}

    BriefRun:
      type: object
      required: [id, url, project, verdict, created_at, counts]
      properties:
        id: {type: string}
        url: {type: string}
        project: {type: string}
        verdict: {$ref: "#/components/schemas/Verdict"}
        suite: *text_or_null
        branch: *text_or_null
        commit: *text_or_null
        base: *text_or_null
        is_baseline: {type: boolean}
        modified: {type: boolean, description: The checkout differed from the commit.}
        complete: {type: boolean, description: It can prove that a race is absent.}
        created_at: &time {type: string, format: date-time}
        rounds: {type: integer, description: How often the command ran.}
        report_count: {type: integer}
        counts:
          description: Its races, by status.
          type: object
          required: [new, regressed, ignored, known]
          properties: {new: {type: integer}, regressed: {type: integer}, ignored: {type: integer}, known: {type: integer}}
        job_url: *text_or_null
        commit_url: *text_or_null
        command: *text_or_null
        exit_status: {type: integer, description: The command's.}
        used_baseline_file: {type: boolean}
        repeat_of: {type: string, nullable: true, description: "The run that had the same logs first, and is counted."}

    Run:
      allOf:
        - $ref: "#/components/schemas/BriefRun"
        - type: object
          required: [races, race_count, warnings, problems]
          properties:
            reports:
              description: One for each report, in the order of the input. Not in a summary.
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/Judgement"
                  - {type: object, required: [race, status], properties: {race: {type: string}, cut_off: {type: boolean}}}
            races:
              description: The failing ones first. A summary has 200 at most, and if it leaves any out, the undecided come first.
              type: array
              items: {$ref: "#/components/schemas/RaceInRun"}
            race_count: {type: integer}
            undecided_count: {type: integer, description: "How many of its races are `undecided`. Only in a summary."}
            recent_runs: &recent_runs
              description: The runs that a race's `recent` counts the reports of. In a summary, and with `overview`.
              type: array
              items: {$ref: "#/components/schemas/BriefRun"}
            warnings: *texts
            problems: {type: array, items: {type: string}, description: Why it proves nothing.}
            programs: *texts
            failed_programs:
              type: array
              items: {type: string}
              description: Those of its programs that have shown one of its failing races, in any run.
            dumps: {type: array, items: {$ref: "#/components/schemas/Dump"}}
            has_log: {type: boolean}
            is_first: {type: boolean, description: "The project has accepted nothing, and no baseline file was used."}

    RunList:
      type: object
      required: [runs, next]
      properties: {runs: {type: array, items: {$ref: "#/components/schemas/BriefRun"}}, next: *text_or_null}

    Site:
      type: object
      required: [id, function, file, line]
      properties:
        id: {type: string}
        function: *text_or_null
        file: *text_or_null
        line: &number_or_null {type: integer, nullable: true}
        column: &column {type: integer, nullable: true, description: "Where the access starts, in characters from 1."}
        expression: &expression {type: string, nullable: true, example: s.count <- n}
        data: &data {type: string, nullable: true, example: s.count}
        approximate: &approximate {type: boolean, description: "The line is ThreadSanitizer's guess: the access is near it."}
        library: {type: string, nullable: true, description: "Whose it is, if not the project's."}
        accepted: {type: boolean}
        url: {type: string, nullable: true, description: The line on GitHub or GitLab.}

    Sighting:
      type: object
      nullable: true
      required: [run, at]
      properties: {run: {type: string}, commit: *text_or_null, commit_url: *text_or_null, branch: *text_or_null, at: *time}

    Test:
      type: object
      required: [program, case, seed, command]
      properties:
        program: {type: string, nullable: true}
        case: {type: string, nullable: true, description: Null unless exactly one can be told.}
        candidates: {type: array, items: {type: string}, description: "The cases that it may have been, if several."}
        told_by:
          type: string
          nullable: true
          enum: [alcotest, qcheck, ounit, googletest, ctest, cram, inline, frame, null]
        seed: {type: integer, nullable: true}
        on_purpose: {type: boolean, description: An `in_test` rule excuses it.}
        command: {type: string, nullable: true, description: "For a shell, in the root of the checkout."}
        status: {type: string, enum: [new, regressed, ignored, known], description: "In a run, the worst of its reports."}

    Race:
      type: object
      required: [id, url, kind, title, state, report_count, sites]
      properties:
        id: {type: string}
        url: {type: string}
        kind: {type: string, example: data race}
        title: {type: string}
        state: {type: string, enum: [open, fixed, ignored]}
        accepted: {type: boolean}
        quiet: {type: boolean}
        regressed: {type: boolean}
        report_count: {type: integer}
        sites: {type: array, items: {$ref: "#/components/schemas/Site"}}
        tests:
          description: The tests that showed it, the latest first. In a run, that run's, the failing first. 50 at most.
          type: array
          items: {$ref: "#/components/schemas/Test"}
        first_seen: {$ref: "#/components/schemas/Sighting"}
        last_seen: {$ref: "#/components/schemas/Sighting"}
        rates:
          description: It showed in `hits` of `runs`. Baselines first, and 12 at most. A baseline file's has no branch.
          type: array
          items:
            type: object
            required: [hits, runs]
            properties:
              suite: *text_or_null
              branch: *text_or_null
              hits: {type: integer}
              runs: {type: integer}
              provoked_hits: {type: integer, description: Those of `hits` that provoking may have brought out.}
        recent:
          description: Its reports in each of the project's last 20 runs, the oldest first.
          type: array
          items: {type: integer}
        ignored:
          type: object
          nullable: true
          properties: {reason: {type: string}, until: &time_or_null {type: string, format: date-time, nullable: true}}
        ignored_by_rule: {type: boolean, description: "A rule of the project ignores it, so it cannot be reopened alone."}
        fixed_commit: *text_or_null

    RaceInRun:
      description: The sites that the run showed have the run's lines, in its first 1,000 races.
      allOf:
        - $ref: "#/components/schemas/Race"
        - $ref: "#/components/schemas/Judgement"
        - type: object
          required: [status]
          properties:
            run_report_count: {type: integer}
            rounds_hit: {type: integer}
            undecided: &undecided
              type: boolean
              description: It failed the run, and nobody has accepted or ignored those reports since. Not in a whole run.
            offers: {description: With a report., allOf: [$ref: "#/components/schemas/Offers"]}
            report: {description: Only the first 50 failing races have one., allOf: [$ref: "#/components/schemas/Report"]}

    Offers:
      description: The project rules that would suit a race.
      type: object
      required: [inside, skip]
      properties:
        inside: {type: string, nullable: true, description: The dependency that holds both accesses.}
        skip: {type: array, items: {type: string}, description: The helpers between a site and its unrelated callers.}

    RaceList:
      type: object
      required: [races, next]
      properties:
        races: {type: array, items: {$ref: "#/components/schemas/Race"}}
        next: *text_or_null
        counts:
          description: For each value of `state`, how many races the other filters admit.
          type: object
          additionalProperties: {type: integer}
        recent_runs: *recent_runs

    RaceDetails:
      description: It has `run` and a judgement if the run that was asked for showed the race.
      allOf:
        - $ref: "#/components/schemas/Race"
        - $ref: "#/components/schemas/Judgement"
        - type: object
          required: [report, pairs, hits, history, grouping]
          properties:
            run: {nullable: true, allOf: [$ref: "#/components/schemas/BriefRun"]}
            report: {$ref: "#/components/schemas/Report"}
            undecided: *undecided
            pair: {type: string, nullable: true, description: The pair whose report is shown.}
            pairs:
              description: Which sites stand in a report together.
              type: array
              items:
                type: object
                required: [id, sites]
                properties:
                  id: {type: string}
                  sites: *texts
                  report_count: {type: integer}
                  accepted: {type: boolean}
                  stack_lost: {type: boolean, description: "It has two accesses, but ThreadSanitizer lost the stack of one."}
            programs: *texts
            hits:
              description: The last runs that showed it, the newest first, and 60 at most.
              type: array
              items:
                allOf:
                  - $ref: "#/components/schemas/Judgement"
                  - type: object
                    required: [run, at, report_count, status]
                    properties:
                      run: {type: string}
                      at: *time
                      commit: *text_or_null
                      branch: *text_or_null
                      suite: *text_or_null
                      report_count: {type: integer}
            history:
              description: The oldest first. What racebook did by itself has no actor.
              type: array
              items:
                type: object
                required: [action, at]
                properties:
                  action: {type: string}
                  actor: *text_or_null
                  at: *time
                  note: *text_or_null
                  until: *time_or_null
                  commit: *text_or_null
                  run: {type: string, nullable: true, description: The run that found it regressed.}
            splittable: {type: array, items: {type: string}, description: The ids of the sites that can be split off.}
            merged: {type: array, items: {type: string}, description: The other ids that lead here.}
            offers: {$ref: "#/components/schemas/Offers"}
            commit_range:
              description: The commits between which it came, or came back. Null if no run of a commit has shown it.
              type: object
              nullable: true
              required: [showed, lacked]
              properties:
                showed: {description: The first commit that showed it., allOf: [$ref: "#/components/schemas/Sighting"]}
                lacked: {description: The last that convincingly lacked it., allOf: [$ref: "#/components/schemas/Sighting"]}
            grouping: {type: string, description: Why its reports are one race.}
            command: {type: string, nullable: true, description: The command that showed it.}
            cure: {type: string, nullable: true, description: Two lines for the usual cases.}

    Report:
      description: In a summary it has no `raw`, no `sections`, less source, and 16 frames below a site at most.
      type: object
      nullable: true
      required: [kind, accesses, sections]
      properties:
        kind: {type: string}
        run: {type: string, description: The run that it was kept from.}
        commit: *text_or_null
        program: *text_or_null
        cut_off: {type: boolean}
        accesses:
          description: The sections that say which race it is.
          type: array
          items: {$ref: "#/components/schemas/Section"}
        sections: {type: array, items: {$ref: "#/components/schemas/Section"}}
        cycle: {type: array, items: {type: string}, description: The mutexes of a deadlock.}
        notes: {type: array, items: {type: string}, description: "What the stacks do not say, such as that the garbage collector made an access."}
        raw: {type: string, nullable: true, description: "Symbolized, in TSan's format."}

    Section:
      type: object
      required: [type, header, frames]
      properties:
        type: {type: string, enum: [access, stack, lock_taken, lock_held, sleep, location, mutex, thread, cycle, other]}
        header: {type: string}
        operation: {type: string, nullable: true, enum: [read, write, null]}
        atomic: {type: boolean}
        size: *number_or_null
        thread: {type: string, nullable: true, example: domain T1}
        thread_id: *text_or_null
        mutex: *text_or_null
        locks:
          description: The mutexes that were held, without OCaml's own domain locks.
          type: array
          items: {type: object, required: [id, write], properties: {id: {type: string}, write: {type: boolean}}}
        stack_lost: {type: boolean}
        frames: {type: array, items: {$ref: "#/components/schemas/Frame"}}
        site: {type: integer, nullable: true, description: An index in `frames`.}
        expression: *expression
        data: *data
        approximate: *approximate
        source:
          description: The function around the site, or 60 lines of it.
          type: object
          nullable: true
          required: [file, line, first_line, lines]
          properties:
            file: {type: string}
            line: {type: integer}
            column: *column
            end_line: *number_or_null
            end_column: {type: integer, nullable: true, description: Past the expression's last character.}
            approximate: *approximate
            first_line: {type: integer}
            lines: *texts
            language: {type: string, enum: [ocaml, c]}
            url: *text_or_null

    Dump:
      description: The stacks of a test program that crashed or hung.
      type: object
      required: [cause, title, stacks]
      properties:
        cause: {type: string, enum: [crash, timeout, termination]}
        title: {type: string, example: "test/t.exe timed out"}
        stacks:
          type: array
          items:
            type: object
            required: [threads, frames]
            properties:
              threads: {type: array, items: {type: string}, description: All that had this stack.}
              frames: {type: array, items: {$ref: "#/components/schemas/Frame"}}
              site: {type: integer, nullable: true, description: "The innermost frame of the project's, if it has one."}
              cut_off: {type: boolean, description: The outer frames are missing.}

    Frame:
      type: object
      required: [function, file, line, owner]
      properties:
        function: *text_or_null
        symbol: *text_or_null
        file: *text_or_null
        line: *number_or_null
        column: *number_or_null
        module: *text_or_null
        offset: {type: string, nullable: true, example: "0x4a10"}
        owner: {type: string, enum: [project, dependency, stdlib, runtime]}
        library: *text_or_null
        inlined: {type: boolean}
        approximate: {type: boolean, description: "In a dump: the call is in inlined code, near this line."}
        url: *text_or_null
        unresolved: {type: string, nullable: true, description: "Why it has no name or no line, and what to do."}

    BriefProject:
      type: object
      required: [name, url, open_count, new_count, fixed_count, ignored_count, last_run]
      properties:
        name: {type: string}
        url: {type: string}
        base: *text_or_null
        repository_url: *text_or_null
        open_count: {type: integer}
        new_count: {type: integer, description: Open and not accepted.}
        regressed_count: {type: integer, description: "Open, and back on the baseline after a fix."}
        fixed_count: {type: integer}
        ignored_count: {type: integer}
        last_run: {nullable: true, allOf: [$ref: "#/components/schemas/BriefRun"]}

    Project:
      allOf:
        - $ref: "#/components/schemas/BriefProject"
        - type: object
          required: [suites, branches, kinds, rules]
          properties: {suites: *texts, branches: *texts, kinds: *texts, rules: {$ref: "#/components/schemas/Rules"}}

    Rules:
      type: array
      items:
        type: object
        required: [type, name]
        properties:
          type: {type: string, enum: [skip, inside, in_test]}
          name: {type: string}
          reason: *text_or_null
          actor: *text_or_null
          at: *time
          until: *time_or_null

    Envelope:
      type: object
      required: [format, parts]
      properties:
        format: {type: integer, enum: [1, 2], description: 2 if the tree is in parts.}
        key: {type: string, nullable: true, description: 32 hex digits. Uploads with the same key count once.}
        suite: *text_or_null
        branch: *text_or_null
        commit: *text_or_null
        base: *text_or_null
        pull_request: {type: boolean}
        merge_queue: {type: boolean}
        modified: {type: boolean}
        previous_commit:
          type: string
          nullable: true
          description: Where the branch stood before. It tells a force-push to an older commit from a retry.
        ancestors: {type: array, items: *texts, description: Each is a commit and then its parents.}
        job_url: *text_or_null
        repository_url: *text_or_null
        root: {type: string, nullable: true, description: "The checkout's absolute path, as the compiler saw it."}
        command: {type: string, nullable: true, description: Quoted for a shell.}
        captured: {type: boolean, description: "The client saw the programs run, so no log means no race."}
        provoked: {type: boolean, description: The client delayed threads to bring out races.}
        unprovoked_programs: {type: array, items: {type: string}, description: The names of those that it left alone.}
        allow_empty: {type: boolean}
        exit_status: {type: integer}
        rounds: {type: integer}
        problems: {type: array, items: {type: string}, description: Any one makes the run inconclusive.}
        warnings: *texts
        programs:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              modules:
                description: The executable first.
                type: array
                items: {type: object, properties: {path: {type: string}, build_id: {type: string}}}
        dumps: {type: array, items: {$ref: "#/components/schemas/SentDump"}}
        no_source: {type: boolean}
        no_binaries: {type: boolean}
        parts:
          type: array
          items:
            type: object
            required: [type, size]
            properties:
              type: {type: string, enum: [tree, baseline, log]}
              size: {type: integer, description: In bytes.}
              name: {type: string}
              program: {type: integer, nullable: true, description: An index in `programs`.}
              round: {type: integer, description: From 0.}

    SentDump:
      description: The stacks of a test program that crashed or hung.
      type: object
      required: [program, cause, stacks]
      properties:
        program: {type: integer, description: An index in `programs`.}
        cause: {type: string, enum: [crash, timeout, termination]}
        title: {type: string}
        stacks:
          type: array
          items:
            type: object
            required: [frames]
            properties:
              threads: *texts
              cut_off: {type: boolean}
              frames:
                description: Innermost first. A caller's offset lies within its call.
                type: array
                items:
                  type: object
                  required: [offset]
                  properties:
                    module: {type: string}
                    offset: {type: string, example: "0x4a10"}
                    symbol: {type: string}
                    file: {type: string}
                    line: {type: integer}
                    column: {type: integer}
                    approximate: {type: boolean}

    Missing:
      type: object
      required: [missing]
      properties:
        missing:
          type: object
          required: [binaries, sources]
          properties:
            binaries: {type: array, items: {type: string}, description: Build ids.}
            tree_parts: {type: array, items: {type: string}, description: Hashes. Send each as a source file.}
            sources:
              type: array
              items: {type: object, required: [path, hash], properties: {path: {type: string}, hash: {type: string}}}

    Settings:
      type: object
      required: [public, webhook]
      properties:
        public: {type: boolean, description: Anyone may read the project.}
        created: {type: boolean, description: "After a change: the project did not exist before it."}
        webhook:
          type: object
          nullable: true
          properties: {url: {type: string}, secret: {type: string}, pending: {type: integer}, last_error: *text_or_null}

    Session:
      type: object
      required: [required, signed_in, scopes, version]
      properties:
        required: {type: boolean, description: The server asks for a token.}
        signed_in: {type: boolean}
        name: {type: string, nullable: true, description: "The person whom a proxy names, or else the first token's name."}
        project: {type: string, nullable: true, description: "The first token's first project, unless it has all."}
        scopes: &scopes {type: array, items: {type: string, enum: [read, upload, triage, admin]}}
        version: {type: string, nullable: true, description: Null for a caller who lacks a required token.}
        tokens:
          type: array
          description: All that the caller holds, a proxy's first and then the last to sign in. Left out if there are none.
          items:
            type: object
            required: [id, name, projects, all_projects, scopes, is_proxy]
            properties:
              id: {type: string}
              name: {type: string}
              projects: {type: array, items: {type: string}}
              all_projects: {type: boolean}
              scopes: *scopes
              is_proxy: {type: boolean}

    Token:
      type: object
      required: [id, project, projects, all_projects, name, scopes]
      properties:
        id: {type: string}
        project: {type: string, nullable: true, description: The first of `projects`.}
        projects: {type: array, items: {type: string}}
        all_projects: {type: boolean}
        person_header: *text_or_null
        name: {type: string}
        scopes: *scopes
        created_at: *time
        revoked_at: *time_or_null
