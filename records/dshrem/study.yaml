kind: study
date: 2026-10-25
title: Will six changes make the DSHREM coding agent cheaper?
body: |
  DSHREM, a coding-agent service, published a plan on 25 October 2026 to test six changes to its agent.
  This study restates that plan as records. Its figures and thresholds come from DSHREM's write-up,
  and its wording is ours. None of the changes has been measured here, and no result is implied.

  The measurements show that the service runs, is tested and has its spending accounted for. They say
  nothing of its speed, or of what a finished task costs.
metrics:
  cost_per_success:
    {stat: ratio, of: cost, per: accepted, unit: USD, better: lower, title: Cost per successful task,
     definition: "Everything spent, on failures too, over the tasks that passed a check declared in advance."}
  task_cost:
    {stat: mean, of: cost, unit: USD, better: lower, title: Cost per task,
     definition: "Taken from the metering ledger by task id, never from a model's own account."}
  acceptance:
    {stat: rate, of: accepted, better: higher, title: Acceptance,
     definition: "The declared check passed on what was produced, and left a receipt."}
  p50_latency:
    {stat: p50, of: seconds, unit: s, better: lower, title: Median latency,
     definition: "Timed at the client, from first request to finished work, with retries and waits."}
  p95_latency: {stat: p95, of: seconds, unit: s, better: lower, title: 95th-percentile latency}
  input_tokens: {stat: mean, of: input_tokens, unit: tokens, better: lower, title: Input tokens per task}
  output_tokens: {stat: mean, of: output_tokens, unit: tokens, better: lower, title: Output tokens per task}
  input_per_success:
    {stat: ratio, of: input_tokens, per: accepted, unit: tokens, better: lower,
     title: Input tokens per successful task}
  cache_hit_rate:
    {stat: ratio, of: cached_tokens, per: input_tokens, better: higher, title: Cache hit rate,
     definition: "As the provider reports it. Where it reports nothing, the rate is unknown."}
  peak_memory:
    {stat: mean, of: peak_bytes, unit: bytes, better: lower, title: Peak memory per task,
     definition: "Resident memory, from the host's control group, with no other task running."}
  cpu_time: {stat: mean, of: cpu_seconds, unit: s, better: lower, title: CPU time per task}
  error_rate:
    {stat: rate, of: errored, by: class, better: lower, title: Error rate by task class,
     definition: "Split by class, so that trouble with large changes does not hide among small ones."}
  paid_retries:
    {stat: ratio, of: retries, per: accepted, better: lower, title: Paid retries per successful task,
     definition: "Each paid attempt at a task after its first."}
  failed_patches: {stat: mean, of: failed_patches, better: lower, title: Failed patches per task}
  wrong_tool: {stat: rate, of: wrong_tool, better: lower, title: Share of tasks that pick a wrong tool}
  unexplained_escalations:
    {stat: rate, of: unexplained_escalation, better: lower, title: Share of tasks with an unexplained escalation,
     definition: "Work went to a dearer model and no reason was logged."}
  setup_time:
    {stat: mean, of: setup_seconds, unit: s, better: lower, title: Set-up time,
     definition: "From a fresh editor to its first accepted task."}
  editor_memory: {stat: mean, of: editor_peak_bytes, unit: bytes, better: lower, title: Peak memory of the editor}
checkpoints:
  tasks-frozen: {date: 2026-11-01, title: The tasks are frozen and the current agent has run them}
  first-look: {date: 2026-11-08, title: A look at code intelligence and the repository map}
  verdicts: {date: 2026-11-24, title: "Verdicts on structural editing, caching and on-demand tools"}
  report: {date: 2026-12-24, title: "The report, with the editor comparison and what was rejected"}
  review: {date: 2027-01-23, title: "The programme goes on with what survived, or closes with a post-mortem"}
checklist:
  baseline: "The baseline has a stable digest, and each value in it a source and a date."
  thresholds: Each hypothesis got its threshold and its rule for stopping before it was measured.
  replayable: Anyone can run the thirty tasks again from pinned revisions.
  attributable: The ledger ties each paid call to a task.
  ceiling: Paid work began only under a declared ceiling.
  failures: "The report gives its commits, and includes what failed."
kill_criteria:
  no-saving:
    text: "If the changes together do not lower the cost of a successful task, only those that cost nothing stay."
    when: {all: [goal], is: [refuted]}
  lower-quality:
    text: "A change that lowers quality is switched off unless it is repaired. A cheaper model does not make up for it."
    when: {any: [h1, h2, h3, h4, h5, h6], is: [quality_tradeoff]}
  unknown-spend:
    text: "While any spend is unknown, paid work waits for a named operator to reconcile it."
    when: {unknown: cost}
  lost-evidence:
    text: A claim whose evidence is lost is withdrawn here.
threats:
  - "Thirty tasks, one operator and a service with few accounts make a small sample."
  - "One person picks the tasks, builds the changes and measures them, so the tasks may be easier than real work."
  - Providers can change a price or a model at any time.
  - "The host is shared, which adds noise."
  - What holds in one month may not hold three months later.
