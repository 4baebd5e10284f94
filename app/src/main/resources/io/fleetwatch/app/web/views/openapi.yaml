# The outline of /api/v1/openapi.json. OpenApi.java fills in what the code already states:
#   x-items    a list's parameters and answer, around the named item schema
#   x-records  the fields of these Avro records, less any in x-without
# A $ref may also name any Avro record. A schema's properties are all required unless it says which are.
openapi: 3.1.0
info:
  title: Fleetwatch
  version: "1"
  description: >-
    Findings about autoscaling and sampling in LLM fleets, and ways to send in what they are made from.
    Times are ISO 8601. Null means unknown, never zero. Later releases may add members.
security:
  - token: []
  - {}

paths:
  /api/v1/violations:
    get: {operationId: listViolations, summary: "Tokens that their request's settings rule out, newest first", x-items: ViolationItem}
  /api/v1/token-windows:
    get: {operationId: listTokenWindows, summary: "Verdicts by replica and window, newest first", x-items: TokenWindowItem}
  /api/v1/replicas:
    get: {operationId: listReplicas, summary: Verdicts by model and replica since each was first seen, x-items: ReplicaItem}
  /api/v1/deployments:
    get: {operationId: listDeployments, summary: The sums of each deployment's replicas, x-items: DeploymentItem}
  /api/v1/drift:
    get: {operationId: listDrift, summary: The latest comparison of each deployment's replicas, x-items: DriftItem}
  /api/v1/fleets:
    get: {operationId: listFleets, summary: "Each fleet's latest counts, policy and episode", x-items: FleetItem}
  /api/v1/episodes:
    get: {operationId: listEpisodes, summary: "Rises in load and what the policy did, newest first", x-items: EpisodeItem}
  /api/v1/lag-windows:
    get: {operationId: listLagWindows, summary: "Episodes by window, newest first", x-items: LagWindowItem}
  /api/v1/trials:
    get: {operationId: listTrials, summary: "The results of runs, newest first", x-items: TrialItem}
  /api/v1/rankings:
    get: {operationId: listRankings, summary: "The results of studies, newest first", x-items: RankingItem}
  /api/v1/alerts:
    get: {operationId: listAlerts, summary: "Each alert's latest incident, newest first", x-items: AlertItem}
  /api/v1/incidents:
    get: {operationId: listIncidents, summary: "Every incident of the last seven days, newest first", x-items: IncidentItem}
  /api/v1/silences:
    get: {operationId: listSilences, summary: "Silences, newest first. With since=0s, those in force", x-items: SilenceItem}
    post:
      operationId: postSilence
      summary: Keep alerts from their receivers for a while
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewSilence"}}}
      responses:
        "202": {$ref: "#/components/responses/Silenced"}
  /api/v1/silences/end:
    post:
      operationId: endSilence
      summary: End a silence now
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: string}}}}}
      responses:
        "202": {$ref: "#/components/responses/Silenced"}
  /api/v1/progress:
    get:
      operationId: getProgress
      summary: What the findings leave out
      responses:
        "200": {description: Input that is waiting and sources never seen., content: {application/json: {schema: {$ref: "#/components/schemas/Progress"}}}}
  /api/v1/dead-letters:
    get: {operationId: listDeadLetters, summary: "Refused input records without their bytes, newest first", x-items: DeadLetterItem}

  /api/v1/fleet-timeline:
    get:
      operationId: getFleetTimeline
      summary: What a fleet's sources reported, as series to draw
      parameters:
        - {name: fleet, in: query, required: true, description: An id from /api/v1/fleets., schema: {type: string}}
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
      responses:
        "200": {description: The timeline., content: {application/json: {schema: {$ref: "#/components/schemas/FleetTimeline"}}}}
  /api/v1/deployment-timeline:
    get:
      operationId: getDeploymentTimeline
      summary: A deployment's verdicts over a time range, by replica
      parameters:
        - {name: deployment, in: query, required: true, schema: {type: string}}
        - {name: model, in: query, schema: {type: array, items: {type: string}}}
        - {name: replica, in: query, schema: {type: array, items: {type: string}}}
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/limit"
        - {name: skip, in: query, description: How many replicas to leave out before the first., schema: {type: integer, minimum: 0}}
      responses:
        "200": {description: The timeline., content: {application/json: {schema: {$ref: "#/components/schemas/DeploymentTimeline"}}}}

  /api/v1/exchanges:
    post:
      operationId: postExchanges
      summary: Audit recorded exchanges
      requestBody:
        required: true
        description: JSON Lines, an array or one object, plain or gzip. An exchange sent twice counts once.
        content:
          application/x-ndjson: {schema: {$ref: "#/components/schemas/Exchange"}}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        "413": {$ref: "#/components/responses/TooLarge"}
  /api/v1/runs:
    get:
      operationId: listRuns
      summary: Runs on live fleets, newest first
      parameters:
        - {name: run_id, in: query, schema: {type: string}}
        - {name: study, in: query, schema: {type: string}}
        - {name: resource, in: query, schema: {type: string}}
        - {name: region, in: query, schema: {type: string}}
        - {name: account, in: query, schema: {type: string}}
        - {name: open, in: query, description: Whether the run has yet to end., schema: {type: boolean}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {description: One page., content: {application/json: {schema: {$ref: "#/components/schemas/RunPage"}}}}
    post:
      operationId: postRuns
      summary: Mark runs
      requestBody:
        required: true
        description: JSON Lines, an array, one object or CSV. Marks with one run id are merged field by field.
        content:
          application/x-ndjson: {schema: {$ref: "#/components/schemas/RunRow"}}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        "413": {$ref: "#/components/responses/TooLarge"}
  /api/v1/requests:
    post:
      operationId: postRequests
      summary: Record a load generator's tallies
      requestBody:
        required: true
        description: JSON Lines, an array, one object or CSV.
        content:
          application/x-ndjson: {schema: {$ref: "#/components/schemas/RequestRow"}}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        "413": {$ref: "#/components/responses/TooLarge"}
  /api/v1/capacity:
    post:
      operationId: postCapacity
      summary: Record polls of a fleet's counts
      requestBody:
        required: true
        description: JSON Lines, an array, one object or CSV.
        content:
          application/x-ndjson: {schema: {$ref: "#/components/schemas/CapacityRow"}}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        "413": {$ref: "#/components/responses/TooLarge"}
  /api/v1/metrics:
    post:
      operationId: postMetrics
      summary: Record a fleet's load and latency
      requestBody:
        required: true
        description: JSON Lines, an array, one object or CSV.
        content:
          application/x-ndjson: {schema: {$ref: "#/components/schemas/MetricRow"}}
      responses:
        "202": {$ref: "#/components/responses/Accepted"}
        "413": {$ref: "#/components/responses/TooLarge"}

  /api/v1/openapi.json:
    get:
      operationId: getDescription
      summary: This description
      security: []
      responses:
        "200": {description: An OpenAPI 3.1 document., content: {application/json: {schema: {type: object}}}}
  /:
    get:
      operationId: getPage
      summary: The live page, whose other files are under /assets/
      security: []
      responses:
        "200": {description: The page., content: {text/html: {}}}
  /healthz:
    get:
      operationId: getLiveness
      summary: Whether the process answers
      security: []
      responses:
        "200": {description: It does., content: {application/json: {schema: {$ref: "#/components/schemas/Liveness"}}}}
  /readyz:
    get:
      operationId: getReadiness
      summary: Whether the roles that are on are ready
      security: []
      responses:
        "200": {description: They are., content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}}
        "503": {description: "Not yet, or a part is down.", content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}}
  /readyz/{role}:
    get:
      operationId: getRoleReadiness
      summary: Whether one role is ready, whatever state the others are in
      security: []
      parameters:
        - {name: role, in: path, required: true, schema: {type: string, enum: [poll, tap, streams, web, notify]}}
      responses:
        "200": {description: It is., content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}}
        "404": {description: This instance does not run the role.}
        "503": {description: It is not., content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}}
  /api/v1/health:
    get:
      operationId: getHealth
      summary: What /readyz says, always with status 200
      responses:
        "200": {description: The state of this instance., content: {application/json: {schema: {$ref: "#/components/schemas/Readiness"}}}}
  /metrics:
    get:
      operationId: getMetrics
      summary: Metrics for Prometheus
      responses:
        "200": {description: The text exposition format., content: {text/plain: {}}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed when http.token is configured.}

  parameters:
    id:
      {name: id, in: query, description: Keeps the items with these ids., schema: {type: array, items: {type: string}}}
    since:
      name: since
      in: query
      description: Keeps what reaches this time or later. A time with a zone, a date in UTC, or how long ago, such as 15m.
      schema: {type: string}
    until:
      {name: until, in: query, description: "Keeps what starts before this time, which is written like `since`.", schema: {type: string}}
    limit:
      {name: limit, in: query, description: The most items to return., schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor:
      {name: cursor, in: query, description: "The `next` of the previous page, from any instance.", schema: {type: string}}

  responses:
    Accepted:
      description: Kafka has acknowledged every accepted line.
      content: {application/json: {schema: {$ref: "#/components/schemas/Receipt"}}}
    Silenced:
      description: Kafka has acknowledged the silence.
      content: {application/json: {schema: {$ref: "#/components/schemas/Silence"}}}
    BadRequest:
      description: A parameter is unknown or wrong, or nothing in the body could be accepted.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized:
      description: The token is missing or wrong.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The request came from another site's page, or for a host name that is not this API's.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body is over http.max_body_mb.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unavailable:
      description: The instance is still starting, or Kafka did not answer. The request is safe to repeat.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Id: {type: string, description: Identifies the item in its list.}
    Next: {type: [string, "null"], description: "The cursor for the next page, or null on the last."}
    Truncated: {type: boolean, description: Whether the view's bounds may have dropped something that the request asks for.}
    Stale: {type: boolean, description: "Whether Kafka has stopped answering, so that newer findings may be missing."}
    Coverage: {type: [number, "null"], description: The share of greedy tokens that were judged; null without greedy tokens.}
    JudgedShare: {type: [number, "null"], description: "The share of all generated tokens, greedy or sampled, to which a rule applied; null without tokens."}
    ViolationRate: {type: [number, "null"], description: The share of judged greedy tokens that are violations; null if none was judged.}
    Bound: {type: [string, "null"], format: date-time, description: "An end of the range, fitted to the data; null if there is none."}
    RowTime: {type: [string, number], description: "ISO 8601, or epoch seconds or milliseconds."}

    ViolationItem:
      description: One token. Deployment, exchange id, choice, position and kind are its identity.
      x-records: [ViolationBatch, Violation]
      x-without: [violations]
    TokenWindowItem: {x-records: [TokenWindow]}
    FleetItem:
      x-records: [FleetStatus]
      properties:
        unjudged:
          description: Why a late decision would go unnoticed, or null if it would not.
          type: [string, "null"]
          enum: [never_polled, retired, not_polled_lately, no_threshold, no_metrics, null]
    EpisodeItem: {x-records: [Episode]}
    LagWindowItem: {x-records: [LagWindow]}
    TrialItem: {x-records: [Trial]}
    DriftItem: {x-records: [ReplicaComparison]}
    RankingItem: {x-records: [Ranking]}
    AlertItem:
      x-records: [Alert]
      properties:
        silence: {$ref: "#/components/schemas/SilenceInForce"}
    IncidentItem:
      x-records: [Alert]
      properties:
        alert: {type: string, description: The id of the alert that this is an incident of.}
        silence: {$ref: "#/components/schemas/SilenceInForce"}
    SilenceInForce: {anyOf: [{$ref: "#/components/schemas/Silence"}, {type: "null"}]}
    SilenceItem: {x-records: [Silence]}
    NewSilence:
      properties:
        match: {type: object, description: An alert's `kind` and any of its labels., additionalProperties: {type: string}}
        for: {type: string, description: "How long, such as 2h. At most 30d."}
        reason: {type: string}
    Progress:
      properties:
        token_records_waiting: {type: [integer, "null"], description: Records over 5 s old that the audit has not judged; null if Kafka does not say.}
        fleet_records_waiting: {type: [integer, "null"], description: The same for fleets.}
        unseen_fleets: {type: array, description: Configured fleets of which nothing is known., items: {type: string}}
        unseen_deployments: {type: array, description: Configured deployments with no token yet., items: {type: string}}
        input_topics: {type: array, description: The topics that those records wait on., items: {type: string}}
        discovers_fleets: {type: boolean, description: Whether a discovery rule is configured.}
    DeadLetterItem: {x-records: [DeadLetter], x-without: [value, schema_header]}
    ReplicaItem:
      x-records: [TokenTotal]
      properties:
        coverage: {$ref: "#/components/schemas/Coverage"}
        violation_rate: {$ref: "#/components/schemas/ViolationRate"}
        judged_share: {$ref: "#/components/schemas/JudgedShare"}
    DeploymentItem:
      properties:
        deployment: {type: string}
        models: {type: array, items: {type: string}}
        replicas: {type: integer, description: How many replicas are known by name.}
        recent: {$ref: "#/components/schemas/Verdicts", description: The windows of the last 15 minutes.}
        last_seen: {type: string, format: date-time}
        counts: {$ref: "#/components/schemas/TokenCounts"}
        coverage: {$ref: "#/components/schemas/Coverage"}
        violation_rate: {$ref: "#/components/schemas/ViolationRate"}
        judged_share: {$ref: "#/components/schemas/JudgedShare"}

    Series:
      type: array
      description: Oldest first.
      items: {$ref: "#/components/schemas/SeriesPoint"}
    SeriesPoint:
      properties:
        time: {type: string, format: date-time}
        value: {type: [number, "null"], description: Holds until the next point. Null starts a gap.}
    FleetTimeline:
      properties:
        fleet: {type: string}
        since: {$ref: "#/components/schemas/Bound"}
        until: {$ref: "#/components/schemas/Bound"}
        load: {$ref: "#/components/schemas/Series"}
        load_threshold: {$ref: "#/components/schemas/Series"}
        latency: {$ref: "#/components/schemas/Series"}
        slo_seconds: {$ref: "#/components/schemas/Series"}
        demand: {$ref: "#/components/schemas/Series"}
        desired: {$ref: "#/components/schemas/Series"}
        current: {$ref: "#/components/schemas/Series"}
        thinned: {type: boolean, description: "Whether a series of over 1,200 points was cut down to its peaks and troughs."}
        activities: {type: array, description: "The newest 1,000.", items: {$ref: "#/components/schemas/Activity"}}
        runs: {type: array, description: "The newest 1,000.", items: {$ref: "#/components/schemas/Run"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        stale: {$ref: "#/components/schemas/Stale"}
    DeploymentTimeline:
      properties:
        deployment: {type: string}
        since: {$ref: "#/components/schemas/Bound"}
        until: {$ref: "#/components/schemas/Bound"}
        counted_since: {type: [string, "null"], format: date-time, description: "The start of the first window counted, which may lie before the range."}
        counted_until: {type: [string, "null"], format: date-time, description: The end of the last.}
        step_seconds: {type: [integer, "null"], description: "The time between points, a whole number of token windows."}
        total: {$ref: "#/components/schemas/Verdicts"}
        replicas_seen: {type: integer, description: "How many entries `replicas` would have with no `limit`."}
        replicas: {type: array, description: Most violations first., items: {$ref: "#/components/schemas/ReplicaTimeline"}}
        truncated: {$ref: "#/components/schemas/Truncated"}
        stale: {$ref: "#/components/schemas/Stale"}
    Verdicts:
      properties:
        counts: {$ref: "#/components/schemas/TokenCounts"}
        coverage: {$ref: "#/components/schemas/Coverage"}
        violation_rate: {$ref: "#/components/schemas/ViolationRate"}
        judged_share: {$ref: "#/components/schemas/JudgedShare"}
    ReplicaTimeline:
      properties:
        model: {type: [string, "null"]}
        replica: {type: [string, "null"]}
        counts: {$ref: "#/components/schemas/TokenCounts"}
        coverage: {$ref: "#/components/schemas/Coverage"}
        violation_rate: {$ref: "#/components/schemas/ViolationRate"}
        judged_share: {$ref: "#/components/schemas/JudgedShare"}
        points: {type: array, items: {$ref: "#/components/schemas/ReplicaPoint"}}
    ReplicaPoint:
      properties:
        time: {type: string, format: date-time}
        coverage: {$ref: "#/components/schemas/Coverage"}
        violation_rate: {$ref: "#/components/schemas/ViolationRate"}
        judged_share: {$ref: "#/components/schemas/JudgedShare"}

    RunPage:
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/RunItem"}}
        next: {$ref: "#/components/schemas/Next"}
    RunItem:
      x-records: [Run, FleetId]
      x-without: [namespace]
      properties:
        polled: {type: boolean, description: Whether anything reports this fleet's counts.}

    Exchange:
      required: [request]
      properties:
        request: {type: object, description: The request body.}
        response: {type: [object, array, string], description: "The response as JSON, as its chunks, or as the raw body."}
        id: {type: string, description: A hash of the content if absent.}
        time: {$ref: "#/components/schemas/RowTime"}
        deployment: {type: string, default: default}
        replica: {type: string}
        run_id: {type: string}
        path: {type: string}
        status: {type: integer}
        engine: {type: string, description: Overrides the deployment's engine.}
        defaults: {type: object, description: Overrides the deployment's defaults.}
    FleetColumns:
      required: []
      properties:
        resource: {type: string}
        region: {type: string}
        account: {type: string}
    PolicyColumns:
      description: The policy in force, as in FleetPolicy.
      required: []
      properties:
        policy_name: {type: string}
        policy_load_metric: {type: string}
        policy_load_threshold: {type: number}
        policy_threshold_inclusive: {type: boolean}
        policy_slo_seconds: {type: number}
        policy_alarm_evaluation_seconds: {type: integer}
        policy_max_decision_lag_seconds: {type: number}
        policy_min_capacity: {type: integer}
        policy_max_capacity: {type: integer}
    RunRow:
      description: A new run also needs `resource` and `start`.
      allOf: [{$ref: "#/components/schemas/FleetColumns"}, {$ref: "#/components/schemas/PolicyColumns"}]
      x-records: [Run]
      x-without: [policy, start, spike, end]
      required: [run_id]
      properties:
        start: {$ref: "#/components/schemas/RowTime"}
        spike: {$ref: "#/components/schemas/RowTime"}
        end: {$ref: "#/components/schemas/RowTime"}
    RequestRow:
      allOf: [{$ref: "#/components/schemas/FleetColumns"}]
      x-records: [RequestTally]
      x-without: [time]
      required: [time, resource, total, breached]
      properties:
        time: {$ref: "#/components/schemas/RowTime"}
    CapacityRow:
      allOf: [{$ref: "#/components/schemas/FleetColumns"}, {$ref: "#/components/schemas/PolicyColumns"}]
      x-records: [CapacityPoll]
      x-without: [time]
      required: [time, resource, desired, current]
      properties:
        time: {$ref: "#/components/schemas/RowTime"}
    MetricRow:
      allOf: [{$ref: "#/components/schemas/FleetColumns"}]
      x-records: [MetricPoint]
      x-without: [time, signal]
      required: [time, resource, signal, period_seconds, value]
      properties:
        time: {$ref: "#/components/schemas/RowTime"}
        signal: {type: string, enum: [load, latency]}

    Receipt:
      properties:
        accepted: {type: integer}
        rejected: {$ref: "#/components/schemas/LineNotes"}
        rejected_count: {type: integer}
        warnings: {$ref: "#/components/schemas/LineNotes"}
        warning_count: {type: integer}
    LineNotes: {type: array, description: "The first 1,000.", items: {$ref: "#/components/schemas/LineNote"}}
    LineNote:
      properties:
        line: {type: integer}
        reason: {type: string}
    Error:
      description: A body of which nothing was accepted also gets a receipt's members.
      required: [error]
      properties:
        error: {type: string}
        accepted: {type: integer}
        rejected: {$ref: "#/components/schemas/LineNotes"}
        rejected_count: {type: integer}
        warnings: {$ref: "#/components/schemas/LineNotes"}
        warning_count: {type: integer}
    Liveness:
      properties:
        alive: {type: boolean}
    Readiness:
      properties:
        ready: {type: boolean}
        waiting_for: {type: array, items: {type: string}}
        down:
          type: array
          description: The parts that have failed and are being started again.
          items:
            type: object
            properties:
              part: {type: string, description: "broker, audit or lag."}
              since: {type: string, format: date-time}
              summary: {type: string}
              cause: {type: string, description: "Withheld from a caller without the token, if one is configured."}
              remedy: {type: string}
