{% set metric = metrics | first %}
{% set unit = "pp" if metrics[metric].stat == "rate" else "%" %}
title: TODO
metric: {{ metric | yaml }}
arm: {{ arms[1] | yaml }}   # the arm under test
against: {{ arms[0] | yaml }}
{% block thresholds scoped %}{% endblock %}
# guards:
#   - {metric: acceptance, margin: 5pp, mode: observed}
# where: {class: large}          # only tasks with this attribute
# decide_by: YYYY-MM-DD
