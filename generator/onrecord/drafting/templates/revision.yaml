# action    of                          also
# correct   <baseline>/<measurement>    set: {value: 6, source: Second count}
# amend     study, a protocol, a claim  set: {keep_at: 15%}; it counts only if sealed before the results
# withdraw  a run, a claim, a baseline  rows: {task: [a]} for part of a run; redact: true to delete its data
# decide    study/<checkpoint>, a claim status: done, failed, not_run, triggered, clear, kept or dropped
# note      anything, or nothing
# recheck   anything, or nothing
action: TODO
of: TODO
reason: TODO
