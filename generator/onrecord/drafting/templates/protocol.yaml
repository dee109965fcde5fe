# paired: the tasks sample a wider workload, and every arm does each.
# repeated: the tasks are fixed benchmarks, each timed at least `replicates` times.
design: {{ design }}
replicates: {{ replicates }}
arms:
{% for arm in arms %}
  {{ arm | yaml }}: {}
{% endfor %}
{% if models %}
prices: prices                   # the rate card from which cost is worked out
{% elif design == "paired" %}
# prices: prices                 # a rate card, for results that have tokens and no cost
{% endif %}
# held_equal: [model]            # columns that must match across arms
# confounders: [machine_load]    # each run states these, or shows them as unknown
# may_drop: 5%                   # without this, one unknown cell leaves a claim not measured

# The tasks' ids as your results spell them. A number works too, and the page then
# says that the tasks were not fixed in advance.
{% if tasks is number %}
tasks: {{ tasks }}
{% else %}
tasks:
{% for task in tasks %}
  - {{ task | yaml }}
{% endfor %}
{% endif %}
