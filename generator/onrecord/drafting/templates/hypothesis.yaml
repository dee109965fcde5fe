{% extends "claim.yaml" %}
{% block thresholds %}
keep_at: TODO                    # the improvement worth keeping, such as 20{{ unit }}
# drop_below: 5{{ unit }}                 # an improvement below this makes the change useless
{% endblock %}
